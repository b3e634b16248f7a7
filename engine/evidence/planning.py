"""From simulated Bayes factors to the chances of strong and of misleading evidence, and a sufficient sample size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.evidence.findings import prior_centre
from oddsmith.engine.evidence.simulation import LinearStudies, TStudies
from oddsmith.engine.probability.region import Region

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
LARGEST_LOG = math.log(1e6)  # simulated Bayes factors are rough beyond this, and are cut off there


@dataclass(frozen=True)
class Outlook:
    """At `n` cases a group. Errors are standard errors of the simulation; `log_bf` has the `QUANTILES`."""

    n: int
    log_bf: list[float]
    reached: float
    reached_error: float
    misleading: float
    misleading_error: float


@dataclass(frozen=True)
class Plan:
    """Bayes factors are for `first` against `second`.

    `sufficient` is the smallest n from which the wanted chance is reached, interpolated between the simulated sizes.
    `sufficient_range` has the same with the chances two standard errors higher and lower. None is beyond all sizes.
    """

    first: str
    second: str
    groups: int
    outlooks: list[Outlook]
    sufficient: int | None
    sufficient_range: tuple[int | None, int | None]


def holds(region: Region, truth: Array) -> bool:
    slack, rounding = region.rows @ truth - region.values, 1e-12 * (np.abs(region.rows) @ np.abs(truth))
    count = region.equalities
    return bool((np.abs(slack[:count]) <= rounding[:count]).all() and (slack[count:] > rounding[count:]).all())


def truths(studies: TStudies | LinearStudies, size: int) -> tuple[bool, bool]:
    """Whether each side of the contest is true. Where both are, only the one that predicts more counts."""
    contest = studies.contest
    first = holds(contest.first.region, studies.truth)
    second = holds(contest.second.region, studies.truth) if contest.second else not first
    if first and second:
        model = studies.model(size)
        prior = model.distributions(prior_centre(model, contest.reading))[0]
        own, other = ((-each.region.equalities, prior.mass(each.region).log) for each in contest.both)
        return own <= other, own > other
    return first, second


def outlook(n: int, logs: Array, evidence: float) -> Outlook:
    def chance(hits: Array) -> tuple[float, float]:
        """The error allows for a chance near 0 or 1 that no simulated study shows."""
        guarded = (hits.sum() + 1) / (len(hits) + 2)
        return float(hits.mean()), math.sqrt(guarded * (1 - guarded) / len(hits))

    quantiles = np.quantile(logs.clip(-LARGEST_LOG, LARGEST_LOG), QUANTILES).tolist()
    return Outlook(n, quantiles, *chance(logs >= math.log(evidence)), *chance(logs <= -math.log(evidence)))


def plan(names: tuple[str, str], groups: int, logs: Mapping[int, Array], evidence: float, chance: float) -> Plan:
    outlooks = [outlook(n, own, evidence) for n, own in sorted(logs.items())]
    low, middle, high = (_sufficient(outlooks, chance, errors) for errors in (2, 0, -2))
    return Plan(*names, groups, outlooks, middle, (low, high))


def _sufficient(outlooks: list[Outlook], wanted: float, errors: float) -> int | None:
    """A chance's normal score is close to linear in √n."""
    chances = [each.reached + errors * each.reached_error for each in outlooks]
    last = max((index for index, chance in enumerate(chances) if chance < wanted), default=-1)
    if last in (-1, len(outlooks) - 1):
        return outlooks[0].n if last == -1 else None
    goal, *scores = special.ndtri(np.clip([wanted, *chances[last : last + 2]], 1e-4, 1 - 1e-4))
    return math.ceil(np.interp(goal, scores, np.sqrt([each.n for each in outlooks[last : last + 2]])) ** 2 - 1e-9)
