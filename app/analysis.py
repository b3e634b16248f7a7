"""From a spec to a result: the one path that the page, the API and the command line share."""

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar, get_args

from oddsmith.app.result import Design, Record, Result
from oddsmith.app.spec import Estimates, GroupSummary, Linear, Spec
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence import estimation
from oddsmith.engine.evidence.findings import Options, find
from oddsmith.engine.evidence.sensitivity import Sensitivity, sensitivity
from oddsmith.engine.hypotheses.reading import Reading, read
from oddsmith.engine.models.advice import advise, single_cases
from oddsmith.engine.models.classical import classical
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel, Method
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.summary import Cell, Factor, Summary, from_cells, summarise

if TYPE_CHECKING:  # pandas is slow to import, and typed statistics do not need it
    from oddsmith.app.tables.reader import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    """A dataset's summary statistics, if the model needs them, and the time that they took."""

    summary: Summary | None = None
    seconds: float = 0.0


def prepare(model: Linear, table: "Table") -> Prepared:
    start = time.perf_counter()
    factors = [(Factor(name, table.column(name).labels[0]), table.column(name).labels[1]) for name in model.factors]
    outcomes, covariates = (
        {name: table.column(name).numbers() for name in own} for own in (model.outcomes, model.covariates)
    )
    return Prepared(summarise(outcomes, factors, covariates), time.perf_counter() - start)


def build_model(spec: Spec, summary: Summary | None) -> Model:
    given = spec.model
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


def _options(spec: Spec) -> Options:
    return Options(spec.prior_weights, spec.fail_safe, spec.prior_width, spec.credible_level, spec.estimate_under)


def analyse(spec: Spec, prepared: Prepared) -> Record:
    start = time.perf_counter()
    model = build_model(spec, prepared.summary)
    return conclude(spec, prepared, model, read(spec.hypotheses, model.vocabulary), start)


def conclude(spec: Spec, prepared: Prepared, model: Model, reading: Reading, start: float) -> Record:
    """The second half of `analyse`, for callers that want the model and the reading too."""
    findings = find(model, reading, _options(spec))
    seconds = prepared.seconds + time.perf_counter() - start
    linear = model if isinstance(model, LinearModel) else None
    tested = [(each.name, each.form, bound) for each in estimation.contrasts(reading) for bound in each.bounds or [0.0]]
    result = Result(
        **vars(replace(findings, notes=findings.notes + (single_cases(linear.summary) if linear else []))),
        excluded=linear.summary.excluded if linear else 0,
        credible_level=spec.credible_level,
        design=Design(linear.summary.outcomes, linear.summary.factors, linear.summary.covariates) if linear else None,
        classical=classical(linear, tested) if linear else None,
        advice=advise(linear, reading.hypotheses) if linear else [],
        seconds=seconds,
        version=VERSION,
    )
    return Record(spec.public(), prepared.summary, result)


def check_prior(record: Record) -> Sensitivity:
    """The record's comparison under every method that its model has, and under other widths of the prior."""
    spec = record.spec
    model = build_model(spec, record.summary)
    reading = read(spec.hypotheses, model.vocabulary)
    if not reading.hypotheses:
        raise InputError("There are no hypotheses, so there is no comparison that the prior could change.")
    models: dict[str, Model] = {spec.method: model}
    if isinstance(model, LinearModel) and not model.unequal_variances:
        models = {method: replace(model, method=method) for method in get_args(Method)}
    return sensitivity(models, spec.method, reading, _options(spec))
