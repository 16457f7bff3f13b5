"""The quantile of a list, in pure SQL."""

from ..language.vocabulary import WEIGHT_TOLERANCE
from .text import PRIVATE, Macro, Scope, case, present


def helpers() -> list[Macro]:
    return [_unweighted(), _weighted()]


def _midway(ordered: str, below_low: str, below_high: str) -> str:
    """Halfway between the values that have so many below them; undefined if any value is NaN."""
    low, high = (f"{ordered}[TRY_CAST({below} AS BIGINT) + 1]" for below in (below_low, below_high))
    return case((present(f"{ordered}[-1]"), f"({low} + {high}) / 2"))


def _unweighted() -> Macro:
    def pick(bound: dict[str, str]) -> str:
        size, share = f"len({bound['x']})", bound["share"]
        low = f"greatest(ceil(({share} - {WEIGHT_TOLERANCE}) * {size}) - 1, 0)"
        high = f"least(floor(({share} + {WEIGHT_TOLERANCE}) * {size}), {size} - 1)"
        return _midway(bound["x"], low, high)

    body = Scope("_quantile").let({"x": "list_sort(x)", "share": "share"}, pick)
    return Macro(PRIVATE + "quantile", ["x", "share"], body)


def _weighted() -> Macro:
    scope = Scope("_weighted")

    def pick(bound: dict[str, str]) -> str:
        weights, whole = bound["w"], f"list_sum({bound['w']})"

        # A running total would copy its list at every step, so the place is found by bisection.
        def below(test: str) -> str:
            def step(place: str, bit: str) -> str:
                further = f"{place} + (1::BIGINT << {bit})"
                fits = f"{further} < len({weights}) AND list_sum({weights}[1:{further}]) {test}"
                return case((fits, further), otherwise=place)

            bits = f"list_prepend(0, range(log2(len({weights}) + 1)::BIGINT, -1, -1))"
            return scope.each_at(bits, step, "list_reduce")

        low = below(f"< ({bound['share']} - {WEIGHT_TOLERANCE}) * {whole}")
        high = below(f"<= ({bound['share']} + {WEIGHT_TOLERANCE}) * {whole}")
        return _midway(bound["x"], low, high)

    def order(bound: dict[str, str]) -> str:
        x, w = bound["x"], bound["w"]
        # Without the cast, DuckDB 1.x fails to create the macro.
        ordered = {"x": f"list_sort({x})", "w": f"list_select({w}, list_grade_up({x}::DOUBLE[]))"}
        return scope.let(bound | ordered, pick)

    body = scope.let({"x": "x", "w": "w", "share": "share"}, order)
    return Macro(PRIVATE + "weighted_quantile", ["x", "share", "w"], body)
