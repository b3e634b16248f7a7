"""From a spec to the result of its t tests or correlations, and to their curves."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.app import priors, sampling
from oddsmith.app.building import build_single
from oddsmith.app.kinds import Correlation, TTest
from oddsmith.app.result import Record, Result, SingleTest
from oddsmith.app.spec import Spec
from oddsmith.app.verdict import verdict
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.curves import Rivals
from oddsmith.engine.evidence.direction import direction, rest
from oddsmith.engine.evidence.findings import find
from oddsmith.engine.evidence.sensitivity import Sensitivity, sensitivity
from oddsmith.engine.hypotheses.reading import Reading, read
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability import line

if TYPE_CHECKING:
    from oddsmith.app.tables.table import Table

_MOST_STEPS = 150


@dataclass(frozen=True)
class Trajectory:
    """The log Bayes factor of `first` against `second` after each of these numbers of cases, in the file's order."""

    name: str
    first: str
    second: str
    n: list[int]
    log_bf: list[float]


def conclude(spec: Spec, samples: list[Sample], reading: Reading, start: float) -> Result:
    models, parts = [build_single(spec, sample) for sample in samples], []
    options, prior = replace(spec.options, rest=rest(models[0], reading)), priors.describe(models[0].prior)
    points = {each.name: line.bounds(each.region)[0] for each in reading.hypotheses if each.region.equalities}
    for sample, model in zip(samples, models, strict=True):
        findings = find(model, reading, options)
        parts.append(
            Result(
                **vars(replace(findings, notes=findings.notes + sample.notes, prior_centre=None)),
                excluded=sample.excluded,
                credible_level=spec.credible_level,
                test=SingleTest(**vars(direction(model, reading)), sample=sample, prior=prior, points=points),
                seconds=time.perf_counter() - start,
                version=VERSION,
            )
        )
    return replace(parts[0], others=parts[1:], seconds=parts[-1].seconds)


def _rivals(record: Record) -> tuple[SingleModel, Rivals]:
    """The two entries that the result's opening sentence compares."""
    if not record.result.hypotheses:
        raise InputError("There are no hypotheses, so there is no Bayes factor to follow.")
    model, found = build_single(record.spec, record.prepared.samples[0]), verdict(record.result)
    return model, Rivals(read(record.spec.hypotheses, model.vocabulary), found.best.name, found.rival.name)


def check_prior(record: Record) -> Sensitivity:
    model, rivals = _rivals(record)
    presets = {each.label: priors.build(each.prior) for each in priors.PRESETS[record.spec.model.kind].values()}
    own = next((label for label, prior in presets.items() if prior == model.prior), "chosen")
    models = {label: replace(model, prior=prior) for label, prior in ({own: model.prior} | presets).items()}
    options = replace(record.spec.options, rest=rest(model, rivals.reading))
    found = sensitivity(models, own, rivals.reading, options, "prior")
    return replace(found, by_scale=rivals.by_scale(model), by_location_and_scale=rivals.by_location_and_scale(model))


def trajectory(record: Record, part: int, table: "Table") -> Trajectory:
    """Rows can be worked out from this, so it is never stored with a result."""
    given = record.spec.model
    if not isinstance(given, TTest | Correlation) or not given.selection:
        raise InputError("Only a t test or correlation on a dataset can be followed as the rows come in.")
    record = record.part(part)
    (model, rivals), sampler, logs = _rivals(record), sampling.samplers(given, table)[part], {}
    steps = np.geomspace(2, table.rows, _MOST_STEPS).round() if table.rows > _MOST_STEPS else range(table.rows + 1)
    for rows in sorted(set(map(int, steps))):
        with suppress(InputError):  # too few cases so far, or no variance yet
            sample = sampler(rows)
            logs[sample.n] = float(rivals.log_bf(build_single(record.spec, sample), model.prior)[0][0])
    return Trajectory(record.prepared.samples[0].name, rivals.first, rivals.second, list(logs), list(logs.values()))
