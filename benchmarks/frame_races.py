"""On data frames. Unless a race says otherwise, we are given the Polars frame that rivals get."""

from functools import partial

import numpy as np
import pyarrow as pa

import duckmetrics

from . import data
from .race import Entry, Race, by_series, by_series_and_model, in_polars

FIVE = ("mae", "rmse", "mape", "smape", "bias")
SCALED = ("mase", "rmsse")
IN_OUR_UNITS = {"mape": 100, "smape": 200}


def _polars(table):
    import polars

    return polars.from_arrow(table)


def _pandas(table):
    return table.to_pandas(date_as_object=False)


def _with_history():
    return data.panel(data.ROWS // 2), data.panel(data.ROWS // 2, models=0, past=True)


def evaluate(tables, metrics=FIVE, frame=_polars):
    def prepare():
        forecasts, *history = map(frame, tables())
        past = {"history": history[0], "period": 7} if history else {}
        return lambda: duckmetrics.evaluate(forecasts, metrics, **past)

    return Entry(prepare, by_series(*metrics, key=("unique_id", "model")))


def utilsforecast(tables=lambda: [data.panel()], metrics=FIVE):
    """An entry for each of its back ends."""

    def prepare(frame):
        from utilsforecast import evaluation, losses

        forecasts, *history = map(frame, tables())
        functions = [getattr(losses, name) for name in metrics]
        if history:
            functions = [partial(function, seasonality=7) for function in functions]
        past = history[0] if history else None
        return lambda: evaluation.evaluate(forecasts, functions, train_df=past)

    def answer(result):
        table = pa.table(result)
        names = table["metric"].cast(pa.string()).to_numpy()
        rows = (by_series("m0")(_only(table, names == name)) for name in metrics)
        return np.concatenate(list(rows)) * [[IN_OUR_UNITS.get(name, 1)] for name in metrics]

    return tuple(Entry(lambda frame=frame: prepare(frame), answer) for frame in (_polars, _pandas))


def _only(table, wanted):
    return pa.table({"unique_id": table["unique_id"].cast("str"), "m0": table["m0"]}).filter(wanted)


def hand_written_polars(tables, models):
    names = [f"m{model}" for model in range(models)]
    return in_polars(
        lambda rivals: partial(rivals.five_metrics, _polars(tables()[0]), names),
        by_series_and_model(FIVE, names),
    )


def races():
    for layout, over_library in {"by series": 10, "by date": 4, "shuffled": 4}.items():
        for models in (1, 5):

            def tables(layout=layout, models=models):
                return [data.panel(layout=layout, models=models)]

            work = f"five metrics on a frame, {layout}, {models} model{'s' * (models > 1)}"
            ours, rivals = evaluate(tables), hand_written_polars(tables, models)
            yield Race(work, "hand-written Polars", 1, ours, rivals, headline=True, rounds=5)
            if models == 1:
                yield Race(
                    work, "utilsforecast", over_library, ours, utilsforecast(tables), rounds=3
                )
    ours = evaluate(lambda: [data.panel()], frame=_pandas)
    yield Race("five metrics on a pandas frame", "utilsforecast", 10, ours, utilsforecast())
    ours, rivals = evaluate(_with_history, SCALED), utilsforecast(_with_history, SCALED)
    yield Race("MASE and RMSSE on a frame, with history", "utilsforecast", 10, ours, rivals)
