"""The quantile of a list, in pure SQL."""

from ..language.vocabulary import WEIGHT_TOLERANCE
from .text import ASCENDING, Scope, case, present, shared


@shared
def quantile(x: str, share: str, weights: str) -> str:
    """The value with this share of the weight at or below it; midway where two values qualify.

    With NULL for the weights, each value counts once.
    """
    scope = Scope("_quantile")

    def ordered(known: dict[str, str]) -> dict[str, str]:
        places = f"list_grade_up({known['x']}, {ASCENDING})"
        weighed = f"{known['weights']} IS NOT NULL"
        return {
            "x": f"list_sort({known['x']}, {ASCENDING})",
            "weights": case((weighed, f"list_select({known['weights']}, {places})")),
        }

    def counts_below(known: dict[str, str]) -> dict[str, str]:
        weights, size = known["weights"], f"len({known['x']})"
        low, high = (f"({known['share']} {sign} {WEIGHT_TOLERANCE})" for sign in "-+")

        # A running total would copy its list at every step, so the place is found by bisection.
        def weighing(test: str) -> str:
            def step(place: str, bit: str) -> str:
                further = f"{place} + (1::BIGINT << {bit})"
                fits = f"{further} < {size} AND list_sum({weights}[1:{further}]) {test}"
                return case((f"{fits} * list_sum({weights})", further), otherwise=place)

            bits = f"list_prepend(0, range(log2({size} + 1)::BIGINT, -1, -1))"
            return scope.each_at(bits, step, "list_reduce")

        def either(counting: str, test: str) -> str:
            return case((f"{weights} IS NULL", counting), otherwise=weighing(test))

        return {
            "low": either(f"greatest(ceil({low} * {size}) - 1, 0)", f"< {low}"),
            "high": either(f"least(floor({high} * {size}), {size} - 1)", f"<= {high}"),
        }

    def midway(known: dict[str, str]) -> str:
        x = known["x"]
        low, high = (f"{x}[TRY_CAST({known[end]} AS BIGINT) + 1]" for end in ("low", "high"))
        return case((present(f"{x}[-1]"), f"({low} + {high}) / 2"))

    start = {"x": f"{x}::DOUBLE[]", "share": share, "weights": f"{weights}::DOUBLE[]"}
    return scope.let(start, midway, [ordered, counts_below])
