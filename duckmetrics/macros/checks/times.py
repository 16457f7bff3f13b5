"""Put a list in order in pure SQL, unless its keys are missing, repeated or unevenly spaced."""

from ...language.misuse import UNEVEN, incomplete, repeated
from ...language.parameters import ORDER_BY
from ...quoting import literal
from ..text import ASCENDING, Scope, case, first_of, message, raised, shared
from .lengths import first_repeat, neighbours

_MICROSECONDS = 86_400_000_000  # in a day


@shared
def sorting(caller: str, name: str, keys: str) -> str:
    """The places of the keys from the lowest up. Only keys that are out of order are sorted."""
    scope = Scope("_sorting")

    def rises(known: dict[str, str]) -> dict[str, str]:
        pairs = neighbours(known["keys"])
        stalls = scope.each(pairs, "({0}[1] < {0}[2]) IS NOT TRUE".format, "list_filter")
        return {"rises": f"len({stalls}) <= 1"}

    def places(known: dict[str, str]) -> dict[str, str]:
        as_they_are = f"range(1, len({known['keys']}) + 1)"
        ranked = f"list_grade_up({known['keys']}, {ASCENDING})"
        return {"places": case((known["rises"], as_they_are), otherwise=ranked)}

    def checked(known: dict[str, str]) -> str:
        keys, places = known["keys"], known["places"]
        last = f"coalesce({keys}[{places}[-1]]::VARCHAR, 'nan')"
        gap = f"len({keys}) > 0 AND {last} IN ('nan', '-nan')"
        twice = first_repeat(f"list_select({keys}, {places})") + "::VARCHAR"
        problems = [
            case((gap, message(incomplete("{}"), name))),
            case((f"NOT {known['rises']}", message(repeated("{}"), name, twice))),
        ]
        return case((f"{raised(caller, problems)} IS NULL", places))

    return scope.let({"keys": keys}, checked, [rises, places])


def _is_dated(type_name: str) -> str:
    return f"regexp_matches({type_name}, '^(DATE|TIMESTAMP)')"


def _is_zoned(type_name: str) -> str:
    return f"regexp_matches({type_name}, 'ZONE|TZ')"


@shared
def tick(moment: str) -> str:
    """A date or timestamp as a count of microseconds, or of nanoseconds if it has those.

    It keeps its type, since a cast between timestamps depends on settings. The cast is for numbers,
    which never get here but must bind.
    """
    own = f"typeof([{moment}])[:-3]"
    dated = case((_is_zoned(own), "'TIMESTAMPTZ'"), (_is_dated(own), own), otherwise="'TIMESTAMP'")
    value = f"cast_to_type({moment}, from_json('null', to_json({dated})))"
    return case((f"{own} = 'TIMESTAMP_NS'", f"epoch_ns({value})"), otherwise=f"epoch_us({value})")


@shared
def day_pairs(ticks: str, ticks_in_day: str, hours: str) -> str:
    """For each tick but the last: its weekday, from 0 on Monday, and the days to the next one."""
    scope = Scope("_days")

    def day(each: str) -> str:  # 1970 began on a Thursday
        return f"floor(({each} + {hours} * {ticks_in_day} / 24) / {ticks_in_day}) + 3"

    def described(pair: str) -> str:
        return f"{{'weekday': ({pair}[1] % 7 + 7) % 7, 'days': {pair}[2] - {pair}[1]}}"

    return scope.let(
        {"days": scope.each(ticks, day)},
        lambda known: scope.each(f"{neighbours(known['days'])}[:-2]", described),
    )


@shared
def odd_gap(times: str) -> str:
    """The place before the gap that makes ascending dates or timestamps uneven; NULL if even.

    They are even if the longest gap is under 1.5 times the shortest, or if they are every Monday
    to Friday. An instant does not say where its day begins, so three zones are tried.
    """
    scope = Scope("_gap")

    def gaps(known: dict[str, str]) -> dict[str, str]:
        return {"gaps": scope.each(neighbours(known["ticks"]), "{0}[2] - {0}[1]".format)}

    def wide(known: dict[str, str]) -> dict[str, str]:
        return {"wide": f"1.5e0 * list_min({known['gaps']})"}

    def calendars(known: dict[str, str]) -> dict[str, str]:
        zones = case((_is_zoned(known["type"]), "[0, 14, -12]"), otherwise="[0]")
        day = case(
            (f"{known['type']} LIKE 'TIMESTAMP_NS%'", f"{_MICROSECONDS}e3"),
            otherwise=f"{_MICROSECONDS}e0",
        )
        days = scope.each(zones, lambda hours: day_pairs(known["ticks"], day, hours))
        return {"calendars": case((f"list_max({known['gaps']}) >= {known['wide']}", days))}

    def first_odd(known: dict[str, str]) -> str:
        def skips(days: str) -> str:
            wanted = "{0}['days'] <> [1, 1, 1, 1, 3, -1, -1][{0}['weekday']::INTEGER + 1]"
            return f"len({scope.each(days, wanted.format, 'list_filter')})"

        def first_wide(unless: str) -> str:
            test = f"{{0}}[1] >= {known['wide']}{unless}"
            return f"list_position({scope.each(both, test.format)}, true)"

        both = f"list_zip({known['gaps']}, {known['calendars']}[1])"
        weekend = " AND NOT ({0}[2]['weekday'] = 4 AND {0}[2]['days'] = 3)"
        uneven = f"list_min({scope.each(known['calendars'], skips)}) > 0"
        return case((uneven, first_of([first_wide(weekend), first_wide("")])))

    start = {"type": f"typeof({times})", "ticks": scope.each(times, tick)}
    return scope.let(start, first_odd, [gaps, wide, calendars])


@shared
def time_order(caller: str, times: str) -> str:
    """The places of order_by from the earliest on. Dates and timestamps must be evenly spaced."""

    def ordered(known: dict[str, str]) -> dict[str, str]:
        dated = _is_dated(f"typeof({known['times']})")
        return {"dates": case((dated, f"list_select({known['times']}, {known['places']})"))}

    def checked(known: dict[str, str]) -> str:
        ends = (f"{known['dates']}[{known['odd']}{step}]::VARCHAR" for step in ("", " + 1"))
        return case((f"{raised(caller, [message(UNEVEN, *ends)])} IS NULL", known["places"]))

    start = {"times": times, "places": sorting(caller, literal(ORDER_BY.name), times)}
    steps = [ordered, lambda known: {"odd": odd_gap(known["dates"])}]
    return Scope("_order").let(start, checked, steps)
