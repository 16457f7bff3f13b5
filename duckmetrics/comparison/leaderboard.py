"""Which model wins, by how much, and how sure that is."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..backtest.columns.layout import LEVEL
from ..backtest.scores.pooling import stacked_keys
from ..backtest.scores.results import MODEL
from ..kernels.lists import Array
from .contest import Contest, in_order
from .standings import BOARD, Units, standings

ALL_LEVELS = "all"


def leaderboard(contests: Sequence[Contest]) -> pa.Table:
    """A board for each level and group, with a row for each model, best first."""
    rules, sizes = contests[0].rules, [len(contest.table) for contest in contests]
    if not any(sizes):
        raise ValueError(_nothing_to_compare(contests))
    groups, boards = in_order(stacked_keys([contest.groups for contest in contests]), sum(sizes))
    levels = np.arange(len(contests)).repeat(sizes)
    has_levels = contests[0].level is not None
    fields = "totals", "series", "cutoffs", "weights", "opens", "closes"
    stacked = {name: _stacked([getattr(c.units, name) for c in contests]) for name in fields}
    units = Units(**stacked, boards=boards, levels=levels if has_levels else None)
    found = standings(units, rules.ranked, rules.baseline, rules.best)
    if not found.column("n_scored").to_numpy().any():
        raise ValueError(_nothing_to_compare(contests))

    # By group and level: what each model did not forecast, and then the number of units.
    missing = _stacked([contest.missing for contest in contests])
    counts = _sums(boards, levels, [*missing.T, np.ones(len(missing))])
    found = _with_unranked(found, rules.models[len(rules.ranked) :], counts[..., -1])
    group, level = found.column(BOARD).to_numpy(), found.column(LEVEL).fill_null(-1).to_numpy()
    model = np.fromiter(map(rules.models.index, found.column(MODEL).to_pylist()), np.int64)
    figures = found.drop_columns([BOARD, LEVEL]).append_column(
        "n_missing", pa.array(counts[group, level, model])
    )

    names = pa.array([*(contest.level for contest in contests), ALL_LEVELS])
    keys = {LEVEL: names.take(level % len(names))} if has_levels else {}
    for name in groups.column_names:
        if name.lower() in (*keys, *figures.column_names):
            raise ValueError(f"rename column {name!r}: the result has one of that name")
        keys[name] = groups.column(name).take(group)
    table = pa.table(keys | dict(zip(figures.column_names, figures.columns, strict=True)))
    return table.take(np.lexsort((group, level % len(names))))


def _stacked(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _sums(boards: Array, levels: Array, columns: Sequence[Array]) -> Array:
    """Each column summed by board and level, with one more level for them all."""
    shape = boards.max() + 1, levels.max() + 1
    cells = boards * shape[1] + levels
    sums = [np.bincount(cells, column, shape[0] * shape[1]).reshape(shape) for column in columns]
    found = np.stack(sums, axis=-1).astype(np.int64)
    return np.concatenate([found, found.sum(axis=1, keepdims=True)], axis=1)


def _with_unranked(found: pa.Table, models: Sequence[str], n_units: Array) -> pa.Table:
    """A model without the columns that the metric needs is listed last, with no score."""
    boards = found.group_by([BOARD, LEVEL], use_threads=False).aggregate([]) if models else found
    tables = [found]
    for model in models:
        undefined = n_units[boards[BOARD].to_numpy(), boards[LEVEL].fill_null(-1).to_numpy()]
        rows = {BOARD: boards[BOARD], LEVEL: boards[LEVEL], MODEL: [model] * len(boards)}
        tables.append(pa.table(rows | {"n_scored": 0 * undefined, "n_undefined": undefined}))
    return pa.concat_tables(tables, promote_options="default")


def _nothing_to_compare(contests: Sequence[Contest]) -> str:
    rules, missing = contests[-1].rules, contests[-1].missing.sum(axis=0)
    worst = int(missing[: len(rules.ranked)].argmax())
    causes = [] if len(contests[-1].table) else ["the data has no rows"]
    if count := missing[worst]:
        causes.append(f"model {rules.models[worst]!r} has no forecast for {count:,} points")
    if rules.metric.ranks_pooled:
        causes.append("some actual must be other than zero")
    if rules.metric.scale:
        causes.append("the history must hold the same series, with more than a period of values")
    if not causes:
        has_scores = ~np.isnan(contests[-1].units.totals).all(axis=0)
        if has_scores.any() and not has_scores.all():
            lacking = rules.ranked[has_scores.argmin()]
            causes.append(f"model {lacking!r} has none, so leave it out with models=")
    reason = "; ".join(causes) or "no point has an actual yet, or the scores are undefined"
    return f"no series has a {rules.label} for every model: {reason}"
