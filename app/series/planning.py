"""From the spec of a plan to chunks of simulated studies, and from those to its result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from oddsmith.app import building, priors
from oddsmith.app.kinds import TTest
from oddsmith.app.result import Prepared, Record, Result
from oddsmith.app.series.kinds import Effect, Planning
from oddsmith.app.series.results import PlanResult
from oddsmith.app.spec import Spec
from oddsmith.engine import VERSION
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence import planning
from oddsmith.engine.evidence.direction import rest
from oddsmith.engine.evidence.simulation import Contest, LinearStudies, TStudies
from oddsmith.engine.limits import LIMITS
from oddsmith.engine.models.classical import descriptives
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import read_for
from oddsmith.engine.models.single import SingleModel


@dataclass(frozen=True)
class Chunk:
    """Its draws depend on nothing but this and the plan's seed, so on no worker."""

    size: int
    first: int
    count: int


def assumed(spec: Spec, prepared: Prepared) -> tuple[Spec, Prepared]:
    """What the plan assumes, as the data of an analysis."""
    assert isinstance(spec.model, Planning)
    given, data = spec.model.assumed, Prepared()
    if isinstance(given, Effect):
        return spec.about(TTest(kind="t_test", t=given.delta, n=[2] * given.groups)), data
    model = given or prepared.linked[0].spec.model
    if model.kind not in ("linear", "summary", "t_test"):
        raise InputError("A plan can start from a t test, or from an analysis of means or slopes, but not from this.")
    return spec.about(model), data if given else prepared.linked[0].prepared


def _studies(spec: Spec, prepared: Prepared) -> TStudies | LinearStudies:
    assert isinstance(spec.model, Planning)
    own, data = assumed(spec, prepared)
    model = building.build_model(own, data)
    reading = read_for(model, spec.hypotheses)
    if not reading.hypotheses:
        raise InputError(
            "Type the two hypotheses that the study is to tell apart, or one to set against its complement."
        )
    contest = Contest(reading, reading.hypotheses[0], next(iter(reading.hypotheses[1:]), None))
    if contest.second and contest.first.region.key == contest.second.region.key:
        raise InputError(
            f"{contest.first.name} and {contest.second.name} say the same, so no study can tell them apart."
        )
    if isinstance(model, LinearModel):
        return LinearStudies(contest, model, spec.prior_width)
    assert isinstance(model, SingleModel)
    sample, given = building.samples(own, data)[0], spec.model.assumed
    return TStudies(
        contest, given.delta if isinstance(given, Effect) else sample.observed, len(sample.sizes), model.prior
    )


def checked(spec: Spec, prepared: Prepared) -> TStudies | LinearStudies:
    """Refuses what cannot be simulated."""
    plan = spec.model
    assert isinstance(plan, Planning)
    if (count := plan.simulations * len(set(plan.sizes))) > (most := LIMITS.get().simulations):
        raise InputError(
            f"This plan has {count:,} simulations in all, and at most {most:,} are possible. "
            "Choose fewer sizes or fewer studies of each."
        )
    studies = _studies(spec, prepared)
    studies.model(min(plan.sizes))
    return studies


def chunks(spec: Spec, prepared: Prepared) -> list[Chunk]:
    plan, studies = spec.model, checked(spec, prepared)
    assert isinstance(plan, Planning)
    starts = range(0, plan.simulations, studies.chunk)
    return [
        Chunk(size, first, min(studies.chunk, plan.simulations - first))
        for size in sorted(set(plan.sizes))
        for first in starts
    ]


def simulate(spec: Spec, prepared: Prepared, chunk: Chunk) -> Array:
    assert isinstance(spec.model, Planning)
    rng = np.random.default_rng([spec.model.seed, chunk.size, chunk.first])
    return _studies(spec, prepared).log_bfs(chunk.size, chunk.count, rng)


def conclude(spec: Spec, prepared: Prepared, done: Sequence[tuple[Chunk, Array]], seconds: float) -> Record:
    plan = spec.model
    assert isinstance(plan, Planning)
    studies, notes = _studies(spec, prepared), []
    contest, model = studies.contest, studies.model(max(plan.sizes))
    lone = replace(contest.reading, hypotheses=[contest.first])
    outside = rest(model, lone) if isinstance(model, SingleModel) else (f"not {contest.first.name}", "its complement")
    sides = [(each.name, each.text) for each in contest.both] + [outside] * (contest.second is None)
    first, second = planning.truths(studies, max(plan.sizes))
    if not first and not second:
        notes.append(
            f"Neither {sides[0][0]} nor {sides[1][0]} is true of what you assume. "
            f"Evidence for {sides[1][0]} is counted as misleading all the same."
        )
    if contest.reading.hypotheses[2:]:
        notes.append("Only the first two hypotheses are compared.")
    sizes = {chunk.size for chunk, _ in done}
    logs = {n: np.concatenate([own for chunk, own in done if chunk.size == n]) * (-1 if second else 1) for n in sizes}
    names, texts = zip(*(sides[::-1] if second else sides), strict=True)
    found = vars(planning.plan(names, model.n // max(plan.sizes), logs, plan.evidence, plan.chance))
    if isinstance(studies, TStudies):
        described = PlanResult(**found, texts=texts, delta=studies.delta, prior=priors.name(studies.prior), assumed=[])
    else:
        method, rows = f"{studies.assumed.method} method", descriptives(studies.assumed.summary)
        described = PlanResult(**found, texts=texts, delta=None, prior=method, assumed=rows)
    result = Result(
        n=0, notes=notes, credible_level=spec.credible_level, plan=described, seconds=seconds, version=VERSION
    )
    return Record(spec.public(), None, result, prepared.linked)


def run(spec: Spec, prepared: Prepared) -> Record:
    """In this process alone."""
    start = time.perf_counter()
    done = [(chunk, simulate(spec, prepared, chunk)) for chunk in chunks(spec, prepared)]
    return conclude(spec, prepared, done, time.perf_counter() - start)
