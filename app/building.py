"""From a spec, and a table if it needs one, to the engine's model."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from oddsmith.app import priors, sampling
from oddsmith.app.kinds import Correlation, Estimates, GroupSummary, Kind, Linear, TTest
from oddsmith.app.result import Prepared
from oddsmith.app.spec import Spec
from oddsmith.app.special import models as special
from oddsmith.app.special.kinds import Special
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.models.summary import Cell, Summary, from_cells, summarise

if TYPE_CHECKING:  # pandas is slow to import, and typed statistics do not need it
    from oddsmith.app.tables.table import Table

T = TypeVar("T")


def prepare(model: Kind, table: "Table") -> Prepared:
    from oddsmith.app.tables import repeated

    start, summary, found, fitted = time.perf_counter(), None, [], None
    if isinstance(model, Special):
        made, names = special.prepare(model, table), [table.column(name).name for name in model.factors]
        summary, fitted = made.summary, made.fitted
    elif isinstance(model, Linear):
        groups = list(map(table.column, model.factors))
        outcomes, within = repeated.crossed(list(map(table.column, model.outcomes)))
        measures = {own.name: own.numbers() for own in outcomes}
        covariates = {own.name: own.numbers() for own in map(table.column, model.covariates)}
        summary = replace(summarise(measures, [own.factor for own in groups], covariates), within=within)
        names = [own.name for own in groups]
    else:
        assert isinstance(model, TTest | Correlation)
        found = [sampler(table.rows) for sampler in sampling.samplers(model, table)]
        names = [model.factor] if isinstance(model, TTest) and model.factor else []
    seconds = time.perf_counter() - start
    return Prepared(summary, found, seconds, steps=table.steps, fitted=fitted, notes=repeated.dependence(table, names))


def samples(spec: Spec, prepared: Prepared) -> list[Sample]:
    """One for each t test or correlation."""
    return prepared.samples or ([sampling.typed(spec.model)] if isinstance(spec.model, TTest | Correlation) else [])


def build_single(spec: Spec, sample: Sample) -> SingleModel:
    return SingleModel(sample.likelihood, priors.build(priors.chosen(spec.model.kind, spec.prior)), sample.n)


def build_model(spec: Spec, prepared: Prepared) -> Model:
    """Of several t tests or correlations, the first."""
    given, summary = spec.model, prepared.summary
    if isinstance(given, TTest | Correlation):
        return build_single(spec, samples(spec, prepared)[0])
    if isinstance(given, Special):
        return special.build(given, prepared, spec.fraction)
    if isinstance(given, Estimates):
        return EstimatesModel(given.names, given.values, given.covariance, given.n, spec.fraction)
    if isinstance(given, GroupSummary):
        return LinearModel(_typed_summary(given), spec.method, spec.fraction, unequal_variances=given.unequal_variances)
    if summary is None or not isinstance(given, Linear):
        raise InputError("A linear model needs data: give a dataset.")
    options = given.separate_slopes, given.standardize, given.unequal_variances
    return LinearModel(summary, spec.method, spec.fraction, *options)


def _typed_summary(model: GroupSummary) -> Summary:
    cells = []
    for group in model.groups:
        name = group.name.split(":") if isinstance(group.name, str) and len(model.factors) > 1 else group.name
        cells.append(Cell(tuple(_many(name)), group.n, _many(group.mean), _many(group.sd), group.correlations))
    return from_cells(model.outcomes, model.factors, cells)


def _many(value: T | list[T]) -> list[T]:
    return value if isinstance(value, list) else [value]
