"""From a spec to a result: the one path that the page, the API and the command line share."""

import json
import time
from dataclasses import dataclass, replace
from typing import get_args

from oddsmith.app import single
from oddsmith.app.building import build_model, samples
from oddsmith.app.result import RESULT, Design, Prepared, Record, Result
from oddsmith.app.series import planning, registration, studies
from oddsmith.app.series.kinds import Planning, Studies
from oddsmith.app.spec import Spec
from oddsmith.app.special.findings import particulars
from oddsmith.app.special.kinds import Special
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError, within_precision
from oddsmith.engine.evidence import estimation
from oddsmith.engine.evidence.findings import budget_notes, find
from oddsmith.engine.evidence.inclusion import compare_models
from oddsmith.engine.evidence.sensitivity import Sensitivity, sensitivity
from oddsmith.engine.hypotheses.reading import Reading, read
from oddsmith.engine.models.advice import advise, tiny_groups
from oddsmith.engine.models.anova import Scales
from oddsmith.engine.models.classical import classical
from oddsmith.engine.models.linear import LinearModel, Method
from oddsmith.engine.models.model import Model, read_for

_LARGEST_LOG = 1e15  # past which a float no longer holds the Bayes factor's first digit


@dataclass(frozen=True)
class HeadStart:
    """What a caller has made of the spec already, and when it began."""

    model: Model
    reading: Reading
    time: float


@within_precision()
def analyse(spec: Spec, prepared: Prepared, head_start: HeadStart | None = None) -> Record:
    record = _analyse(spec, prepared, head_start)
    json.dumps(RESULT.dump_python(record.result), allow_nan=False)  # raises unless every number is finite
    if any(max(abs(row.log_fit), abs(row.log_complexity)) > _LARGEST_LOG for row in record.result.rows):
        raise OverflowError
    return record


def _analyse(spec: Spec, prepared: Prepared, head_start: HeadStart | None) -> Record:
    start = (head_start.time if head_start else time.perf_counter()) - prepared.seconds
    if isinstance(spec.model, Planning):
        return planning.run(spec, prepared)
    if isinstance(spec.model, Studies):
        return Record(spec.public(), None, studies.conclude(spec, prepared, start), prepared.linked)
    if spec.freeze:
        return Record(spec.public(), None, registration.freeze(spec))
    model = head_start.model if head_start else build_model(spec, prepared)
    reading = read_for(model, spec.hypotheses, head_start.reading if head_start else None)
    if spec.is_single:
        result = single.conclude(spec, samples(spec, prepared), reading, start)
    else:
        result = _conclude(spec, prepared, model, reading, start)
    earlier = prepared.registration
    found = registration.compare(earlier, spec, result, model.vocabulary, reading) if earlier else None
    first, *others = (
        replace(each, steps=prepared.steps, data_notes=prepared.notes, registration=found) for each in result.parts
    )
    return Record(spec.public(), prepared.summary, replace(first, others=others), fitted=prepared.fitted)


def _conclude(spec: Spec, prepared: Prepared, model: Model, reading: Reading, start: float) -> Result:
    findings, linear = find(model, reading, spec.options), model if isinstance(model, LinearModel) else None
    anova = compare_models(linear.summary, Scales(**dict(spec.anova))) if linear and spec.anova else None
    seconds, unsettled = time.perf_counter() - start, budget_notes(anova.largest_error if anova else 0)
    notes = findings.notes + unsettled + (tiny_groups(linear) if linear else [])
    tested = [(each.name, each.form, bound) for each in estimation.contrasts(reading) for bound in each.bounds or [0.0]]
    centre = findings.prior_centre if spec.has_method else None
    return Result(
        **vars(replace(findings, prior_centre=centre, notes=notes, precise=findings.precise and not unsettled)),
        excluded=prepared.summary.excluded if prepared.summary else 0,
        particulars=particulars(spec.model, prepared, model, reading, findings)
        if isinstance(spec.model, Special)
        else None,
        credible_level=spec.credible_level,
        design=Design.of(linear.summary) if linear else None,
        classical=classical(linear, tested) if linear else None,
        advice=advise(linear, reading.hypotheses) if linear else [],
        anova=anova,
        seconds=seconds,
        version=VERSION,
    )


@within_precision()
def check_prior(record: Record) -> Sensitivity:
    """The record's comparison under every method that its model has, and under other widths of the prior."""
    spec = record.spec
    if not record.result.hypotheses:
        raise InputError("There are no hypotheses, so there is no comparison that the prior could change.")
    if record.result.studies:
        raise InputError("Combined studies show other priors side by side. List them as “also_under”.")
    if not record.has_prior_check:
        raise InputError("This model has no other priors to try by itself. Change its prior's settings instead.")
    if spec.is_single:
        return single.check_prior(record)
    model = build_model(spec, record.prepared)
    models: dict[str, Model] = {spec.method: model}
    if isinstance(model, LinearModel) and not model.unequal_variances:
        models = {method: replace(model, method=method) for method in get_args(Method)}
    return sensitivity(models, spec.method, read(spec.hypotheses, model.vocabulary), spec.options)
