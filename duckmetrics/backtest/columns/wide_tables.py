"""The models of a table with a row for each point, and columns for each model."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from ...inputs.arrow_types import is_text
from ...inputs.usual_names import (
    USUAL_NAMES,
    is_baseline,
    is_label,
    is_other_measure,
    listed,
    matching,
    named,
    plain,
    with_names,
)
from ..asking.options import Options
from ..asking.requests import parameter_names
from .forecast_names import BARE, Holds, by_horizon, roles_of, unclear
from .models import UNNAMED, Held, Model, assemble, gather, holds_forecasts


def candidates(
    schema: pa.Schema, columns: Sequence[str], actual: str, of_the_past: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The columns that may hold forecasts, and the text ones that would if they were numbers."""
    shared = set(map(plain, of_the_past))
    roles = roles_of(columns, parameter_names())
    parameters = {column for column, role in roles.items() if isinstance(role.holds, str)}

    def is_ruled_out(column: str) -> bool:
        by_name = is_label(column) or is_other_measure(column, actual)
        return by_name or column in parameters or plain(column) in shared

    possible = [column for column in columns if not is_ruled_out(column)]
    # A bound that was read as text is a fault, where any other text may be a label.
    quantiles = {column for column, role in roles.items() if isinstance(role.holds, float)}
    numbers = [c for c in possible if holds_forecasts(schema.field(c).type) or c in quantiles]
    return numbers, [c for c in possible if is_text(schema.field(c).type) and c not in quantiles]


def wide_models(
    schema: pa.Schema, others: Sequence[str], numbers: Sequence[str], options: Options
) -> tuple[Model, ...]:
    """The models that the caller lists among the `others`, or else all among the `numbers`."""
    chosen = options.models or (options.predicted and (options.predicted, *options.baselines))
    stated = [*(chosen or ()), *options.baselines]
    found = gather(schema, with_named(others, numbers, stated, options), options.arguments)
    shared = [pair for pair in found.get(BARE, []) if isinstance(pair[0], str)]
    _give_away_bare_columns(found, chosen or ())
    for name in stated:  # a column that the caller calls a model is one, whatever its name says
        for column in () if matching(name, list(found)) else matching(name, others):
            found[column] = [(Holds.POINT, column)]
    if chosen:
        names = (named(name, list(found), "model") for name in chosen)
        found = {name: found[name] for name in names}
    else:
        found = {name: held for name, held in found.items() if dict(held).keys() != {Holds.SD}}
        _refuse_doubtful(found, numbers, options.baselines)
    if not found and not shared:
        raise ValueError(
            f"none of the columns is a numeric forecast: {listed(schema.names)}; name the one that"
            " is with models="
        )
    models = []
    for name, held in (found or {UNNAMED: []}).items():
        own = dict(held)
        held += [(argument, column) for argument, column in shared if argument not in own]
        models.append(assemble(schema, name, held, options.interval))
    return tuple(models)


def with_named(
    others: Sequence[str], numbers: Sequence[str], models: Sequence[str], options: Options
) -> list[str]:
    """The `numbers`, with the columns of these models and of the metrics' other arguments."""
    roles, wanted = roles_of(others, options.arguments), set(map(plain, models))

    def is_named(column: str) -> bool:
        model, holds = roles.get(column, (column.removesuffix("-samples"), None))
        return bool({plain(column), plain(model)} & wanted) or isinstance(holds, str)

    return [column for column in others if column in numbers or is_named(column)]


def _points(found: Mapping[str, Held]) -> list[str]:
    return [name for name, held in found.items() if Holds.POINT in dict(held)]


def _give_away_bare_columns(found: dict[str, Held], chosen: Sequence[str]) -> None:
    """Quantiles and bounds that name no model go to the one that they plainly belong to."""
    bare = [pair for pair in found.pop(BARE, []) if not isinstance(pair[0], str)]
    points = _points(found)
    usual = with_names(USUAL_NAMES["predicted"], points)
    if usual and "y" not in (*points, *chosen):  # `y_lower` beside `y_pred`
        bare += found.pop("y", [])
    picked = [n for name in chosen for n in matching(name, points) if not is_baseline(n)]
    owners = [names[0] for names in (points or [UNNAMED], usual, picked) if len(names) == 1]
    if bare and owners:
        found.setdefault(owners[0], []).extend(bare)
    elif bare and not chosen:
        raise ValueError(
            f"{listed([column for _, column in bare])} could belong to any of {listed(points)}: put"
            " the model in their names, as in MODEL_p90 or MODEL_lower, or pick it with models="
        )


def _refuse_doubtful(
    found: Mapping[str, Held], columns: Sequence[str], baselines: Sequence[str]
) -> None:
    if odd := unclear(_points(found), columns):
        raise ValueError(
            f"{listed(odd)} may be a model, or a part of one: name a quantile like q0.975, put"
            " draws in one list column, or list the models with models="
        )
    if len(steps := by_horizon(_points(found))) > 1:
        raise ValueError(
            f"{listed(steps)} may be one model's forecasts for each horizon: turn them into rows,"
            " as with UNPIVOT, or list the models with models="
        )
    for usual in with_names(USUAL_NAMES["predicted"], _points(found))[:1]:
        known = {usual, *(n for name in baselines for n in matching(name, list(found)))}
        if others := [name for name in found if name not in known and not is_baseline(name)]:
            raise ValueError(
                f"{usual!r} is a forecast, but {listed(others)} may not be: list the models with"
                " models="
            )
