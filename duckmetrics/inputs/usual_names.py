"""The names that columns usually have, and finding a column by its name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pyarrow as pa

USUAL_NAMES = {
    "actual": ("y", "actual", "actuals", "y_true", "target", "observed", "observation", "truth"),
    "series": ("unique_id", "item_id", "series_id", "series", "id", "sku"),
    "time": ("ds", "date", "timestamp", "time", "datetime", "target_date", "target_end_date"),
    "cutoff": ("cutoff", "cutoff_date", "origin", "origin_date", "forecast_origin"),
    "model_column": ("model", "model_id", "model_name", ".model"),
    "quantile_column": ("quantile", "quantile_level"),
    "sample_column": ("sample", "sample_id", "draw"),
    "predicted": (
        *("forecast", "fcst", "predicted", "prediction", "pred"),
        *("yhat", "y_pred", "value", ".mean"),
    ),
}
RUN_DATES = ("run_date", "reference_date")  # the cutoff, where no column says so outright
FORECAST_DATE = "forecast_date"  # the cutoff beside another time column, or else the time
FOLDS = ("fold", "window", "split")  # these tell folds apart, but are no point in time
HORIZON = "horizon"
LEADS = (HORIZON, "h", "step", "lead", "lag")  # how far ahead a forecast was made
OUTPUT_TYPE, OUTPUT_TYPE_ID = "output_type", "output_type_id"  # a forecast hub's

# Numbers that describe a row, and so are models only where `models` says that they are.
_LABELS = {
    *(name for part in ("actual", "series", "time", "cutoff") for name in USUAL_NAMES[part]),
    *(*USUAL_NAMES["quantile_column"], *USUAL_NAMES["sample_column"]),
    *(*RUN_DATES, FORECAST_DATE, *FOLDS),
    *(*LEADS, "index", "weight", "weights"),
    *("year", "quarter", "month", "week", "day", "hour"),
    *("ae", "ape", "mae", "mape", "smape", "wape", "mse", "rmse", "bias", "accuracy"),
}
_UNNAMED = re.compile(r"column0+|c0|unnamed:_\d+|__index_level_\d+__|")  # a saved row index
_OTHER_MEASURE = re.compile(
    r"(price|cost|revenue|dollar|promo|promotion|discount|store|lag"
    r"|error|err|residual|resid|pct|percent|percentage)s?|se|confidence"
)
_LAG_LLAMA = re.compile("lag[-_ ]?llama", re.IGNORECASE)  # a published model, and no lagged value


def plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def is_label(column: str) -> bool:
    name = plain(column)
    return name in _LABELS or name.endswith("_id") or bool(_UNNAMED.fullmatch(name))


def is_other_measure(column: str, actual: str) -> bool:
    """Whether a word of the name says that this is no forecast, as in `UnitPrice` or `lag7`.

    Where the actual is `revenue`, that word does not rule out `revenue_forecast`.
    """
    words = _words(_LAG_LLAMA.sub("", column))
    if is_baseline(column) or words.intersection(USUAL_NAMES["predicted"]):
        words -= _words(actual)
    return any(map(_OTHER_MEASURE.fullmatch, words))


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def is_baseline(model: str) -> bool:
    return bool(re.search("na[iï]ve|baseline|benchmark", model, re.IGNORECASE))


def with_names(usual: Sequence[str], columns: Iterable[str]) -> list[str]:
    return [column for column in columns if plain(column) in usual]


def usual_column(keyword: str, usual: Sequence[str], columns: Iterable[str]) -> str | None:
    found = with_names(usual, columns)
    if len(found) > 1:
        raise ValueError(
            f"the {keyword.removesuffix('_column')} column could be any of {listed(found)}:"
            f" choose with {keyword}="
        )
    return found[0] if found else None


def distinct_names(schema: pa.Schema) -> list[str]:
    if repeated := [name for name, times in Counter(schema.names).items() if times > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}")
    return list(schema.names)


def matching(name: str, known: Sequence[str]) -> list[str]:
    """The name as it is spelled, or else in any letter case."""
    return [name] if name in known else [each for each in known if plain(each) == plain(name)]


def named(name: str, known: Sequence[str], what: str = "column") -> str:
    found = matching(name, known)
    if len(found) != 1:
        raise ValueError(f"there is no {what} {name!r} among {listed(known)}")
    return found[0]


def listed(names: Sequence[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
