"""What both engines say about arguments of the wrong shape. Each `{}` takes a value."""

LONGEST_LIST = 1_000_000_000  # points in one series
MOST_CELLS = 10_000_000  # draws for one point, places on a grid, or quantile levels


class MisuseError(ValueError):
    """Arguments that no score can be made from."""

    def __init__(self, message: str, series: int | None = None) -> None:
        super().__init__(message)
        self.series = series  # the number of the series at fault, where there is one


def unequal_lengths(first: str, second: str) -> str:
    return f"{first} and {second} must have the same length, got {{}} and {{}}"


def repeated(name: str) -> str:
    return f"{name} must not repeat a value, got {{}} twice"


def incomplete(name: str) -> str:
    return f"{name} must not hold a missing value"


def too_long(name: str, limit: int) -> str:
    return f"{name} may hold at most {limit:,} values, got {{}}"


LEVEL_COUNT = (
    "predicted must have a forecast for each of the quantiles, got length {} for {}: give a list"
    " for each level, as in [LIST(q10), LIST(q50), LIST(q90)], or in an aggregate [q10, q50, q90]"
)
REPEATED_LEVEL = (
    repeated("quantiles") + ": for a table with a row per quantile, write"
    " ts_quantile_loss_agg(actual, predicted, quantile)"
)
UNEVEN = (
    "order_by must be evenly spaced, but goes from {} to {}: fill the absent rows, or order by a"
    " row number to count the rows as they stand"
)
