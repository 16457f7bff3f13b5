"""What the columns of a table of forecasts hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ...inputs.usual_names import HORIZON, LEADS, listed, named, plain, with_names
from .forecast_names import Holding, Holds, Role, in_words
from .models import Model

LEVEL = "level"  # of a hierarchy, in a result
NO_SUMS = "quantiles and draws do not add up, so hierarchy= and grain= take only point forecasts"


@dataclass(frozen=True)
class HistoryLayout:
    """The columns of a history, or of a table of actuals."""

    series: tuple[str, ...]
    time: str
    actual: str

    @property
    def columns(self) -> list[str]:
        return _distinct([*self.series, self.time, self.actual])


@dataclass(frozen=True)
class LongLayout:
    """The columns that say what each row holds, in a table with several rows for a point."""

    forecasts: Model  # the columns that hold a row's forecasts
    model: str | None
    quantile: str | None  # a forecast hub has the level and the draw's number in one column,
    sample: str | None
    output_type: str | None  # and this one says which it is
    chosen: tuple[str, ...] | None  # the models that the caller asks for
    blank_is_point: bool  # a row with no level, as forecast hubs used to write a point forecast
    rows_left_out: Mapping[str, int] = field(default_factory=dict)  # by their output type

    @property
    def labels(self) -> list[str]:
        return _distinct([self.model, self.output_type, self.quantile])

    @property
    def has_levels(self) -> bool:
        """Whether a model has several rows for a point."""
        return bool(self.quantile or self.sample)

    @property
    def arguments(self) -> dict[Holding, str]:
        """The columns for a metric's other arguments that those rows share."""
        held = self.forecasts.held if self.has_levels else {}
        return {holds: column for holds, column in held.items() if isinstance(holds, str)}

    def roles(self, model: Model) -> list[Role]:
        """The kinds of row that a model has."""
        held = model.held if self.has_levels else [Holds.POINT]
        return [Role(model.name, holds) for holds in held if holds not in self.arguments]

    def held(self, role: Role) -> dict[Holding, str]:
        """What such a row holds, in which column."""
        if self.has_levels:
            return {role.holds: self.forecasts.held[Holds.POINT]}
        return dict(self.forecasts.held)

    def columns_of(self, role: Role) -> dict[str, str]:
        """The columns that such rows become, each with the one that it comes from."""
        return {tidy_name(role.model, holds): column for holds, column in self.held(role).items()}


def tidy_name(model: str, holds: Holding) -> str:
    return f"{in_words(holds)} of model {model!r}"


@dataclass(frozen=True)
class Layout:
    """Once a table is tidy it has a row for each point, and `models` name its columns."""

    actual_name: str  # in the table that has it
    actual_is_joined: bool  # it comes from a table of its own
    series: tuple[str, ...]
    time: str | None
    cutoff: str | None
    cutoff_is_label: bool
    horizon: str | None
    weights: str | None
    groups: tuple[str, ...]  # the columns that rows are pooled by
    by_horizon: bool  # whether they are pooled by the horizon as well
    hierarchy: tuple[tuple[str, ...], ...] | None
    summed: bool  # over series or over time, which only point forecasts can be
    models: tuple[Model, ...] = ()  # none yet in a long table, until its rows are seen
    long: LongLayout | None = None
    unused_text: tuple[str, ...] = ()  # to be checked for forecasts that were read as text
    left_out: tuple[str, ...] = ()

    @property
    def actual(self) -> str:
        """Its column beside the forecasts, which may have one of their own by that name."""
        return f"{self.actual_name} of the actuals" if self.actual_is_joined else self.actual_name

    @property
    def keys(self) -> list[str]:
        return _distinct([*self.series, self.cutoff])

    @property
    def labels(self) -> list[str]:
        """The columns whose values name the models and their levels; none in a wide table."""
        return self.long.labels if self.long else []

    @property
    def describing_columns(self) -> list[str]:
        """The columns that say where and when a point is."""
        levels = (name for level in self.hierarchy or () for name in level)
        return _distinct([*self.keys, self.time, self.horizon, *self.groups, *levels])

    @property
    def point_columns(self) -> list[str]:
        """The columns of the forecasts that have a value for each point, whatever the model."""
        actual = None if self.actual_is_joined else self.actual
        return _distinct([*self.describing_columns, actual, self.weights])

    @property
    def columns(self) -> list[str]:
        """The columns to read."""
        if long := self.long:
            forecasts = [*long.labels, long.sample, *long.forecasts.columns]
        else:
            forecasts = [column for model in self.models for column in model.columns]
        return _distinct([*self.point_columns, *forecasts, *self.unused_text])

    @property
    def hint(self) -> str:
        """The end of a message about repeated rows: the columns that might tell them apart."""
        unused = _distinct([*self.left_out, self.long.sample if self.long else None])
        leads = with_names(LEADS, _distinct([self.horizon, *self.groups, *unused]))
        if leads and not self.cutoff:
            return f"; if a time is forecast once for each {leads[0]}, pass cutoff={leads[0]!r}"
        return f", perhaps among {listed(unused)}" if unused else ""

    def having(self, models: Iterable[Model]) -> Layout:
        usable = tuple(model.only(Holds.POINT) if self.summed else model for model in models)
        if pointless := [model.name for model in usable if not model.held]:
            raise ValueError(
                f"{listed(pointless)} has no point forecast to sum: {NO_SUMS}; leave it out with"
                " models="
            )
        return replace(self, models=usable)

    def pooling_column(self, name: str) -> str:
        return self.horizon or HORIZON if plain(name) == HORIZON else named(name, self.groups)

    def model(self, name: str) -> Model:
        models = {model.name: model for model in self.models}
        return models[named(name, list(models), "model")]


def _distinct(names: Iterable[str | None]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name is not None]
