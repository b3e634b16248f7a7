"""From a spec to a result: the one path that the page, the API and the command line share."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, get_args

from oddsmith.app import sampling, single
from oddsmith.app.kinds import Correlation, Estimates, GroupSummary, Kind, Linear, TTest
from oddsmith.app.result import Design, Prepared, Record, Result
from oddsmith.app.spec import Spec
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence import estimation
from oddsmith.engine.evidence.findings import budget_notes, find
from oddsmith.engine.evidence.inclusion import compare_models
from oddsmith.engine.evidence.sensitivity import Sensitivity, sensitivity
from oddsmith.engine.hypotheses.reading import Reading, read
from oddsmith.engine.models.advice import advise, single_cases
from oddsmith.engine.models.anova import Scales
from oddsmith.engine.models.classical import classical
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel, Method
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.summary import Cell, Factor, Summary, from_cells, summarise

if TYPE_CHECKING:  # pandas is slow to import, and typed statistics do not need it
    from oddsmith.app.tables.reader import Table

T = TypeVar("T")


def prepare(model: Kind, table: "Table") -> Prepared:
    start = time.perf_counter()
    if isinstance(model, TTest | Correlation):
        found = [sampler(table.rows) for sampler in sampling.samplers(model, table)]
        return Prepared(None, found, time.perf_counter() - start)
    assert isinstance(model, Linear)
    factors = [(Factor(name, table.column(name).labels[0]), table.column(name).labels[1]) for name in model.factors]
    outcomes, covariates = (
        {name: table.column(name).numbers() for name in own} for own in (model.outcomes, model.covariates)
    )
    return Prepared(summarise(outcomes, factors, covariates), [], time.perf_counter() - start)


def samples(spec: Spec, prepared: Prepared) -> list[Sample]:
    """One for each t test or correlation."""
    return prepared.samples or ([sampling.typed(spec.model)] if isinstance(spec.model, TTest | Correlation) else [])


def build_model(spec: Spec, prepared: Prepared) -> Model:
    """Of several t tests or correlations, the first."""
    given, summary = spec.model, prepared.summary
    if isinstance(given, TTest | Correlation):
        return single.build(spec, samples(spec, prepared)[0])
    if isinstance(given, Estimates):
        return EstimatesModel(given.names, given.values, given.covariance, given.n, spec.fraction)
    if isinstance(given, GroupSummary):
        return LinearModel(_typed_summary(given), spec.method, spec.fraction, unequal_variances=given.unequal_variances)
    if summary is None:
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


def analyse(spec: Spec, prepared: Prepared) -> Record:
    start = time.perf_counter()
    model = build_model(spec, prepared)
    return conclude(spec, prepared, model, read(spec.hypotheses, model.vocabulary), start)


def conclude(spec: Spec, prepared: Prepared, model: Model, reading: Reading, start: float) -> Record:
    """The second half of `analyse`, for callers that want the model and the reading too."""
    start -= prepared.seconds
    if spec.is_single:
        return Record(spec.public(), None, single.conclude(spec, samples(spec, prepared), reading, start))
    findings, linear = find(model, reading, spec.options), model if isinstance(model, LinearModel) else None
    anova = compare_models(linear.summary, Scales(**dict(spec.anova))) if linear and spec.anova else None
    seconds, unsettled = time.perf_counter() - start, budget_notes(anova.largest_error if anova else 0)
    notes = findings.notes + unsettled + (single_cases(linear.summary) if linear else [])
    tested = [(each.name, each.form, bound) for each in estimation.contrasts(reading) for bound in each.bounds or [0.0]]
    result = Result(
        **vars(replace(findings, notes=notes, precise=findings.precise and not unsettled)),
        excluded=linear.summary.excluded if linear else 0,
        credible_level=spec.credible_level,
        design=Design(linear.summary.outcomes, linear.summary.factors, linear.summary.covariates) if linear else None,
        classical=classical(linear, tested) if linear else None,
        advice=advise(linear, reading.hypotheses) if linear else [],
        anova=anova,
        seconds=seconds,
        version=VERSION,
    )
    return Record(spec.public(), prepared.summary, result)


def check_prior(record: Record) -> Sensitivity:
    """The record's comparison under every method that its model has, and under other widths of the prior."""
    spec = record.spec
    if not record.result.hypotheses:
        raise InputError("There are no hypotheses, so there is no comparison that the prior could change.")
    if spec.is_single:
        return single.check_prior(record)
    model = build_model(spec, record.prepared)
    models: dict[str, Model] = {spec.method: model}
    if isinstance(model, LinearModel) and not model.unequal_variances:
        models = {method: replace(model, method=method) for method in get_args(Method)}
    return sensitivity(models, spec.method, read(spec.hypotheses, model.vocabulary), spec.options)
