"""The one comparison rule: a hypothesis's Bayes factor is its posterior mass over its prior mass."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from oddsmith.engine.arrays import log_sum
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.masses import TARGET, Mass, Partition
from oddsmith.engine.probability.region import Region, cover_everything

FailSafe = Literal["complement", "unconstrained", "none"]
FAIL_SAFE_NAMES = {"complement": "None of these", "unconstrained": "Unconstrained"}
FAIL_SAFE_KEY = "fail_safe"


@dataclass(frozen=True)
class Evidence:
    """`against_complement` is None for what has no complement."""

    fit: Mass
    complexity: Mass
    against_complement: Mass | None

    @property
    def against_unconstrained(self) -> Mass:
        return self.fit / self.complexity

    @classmethod
    def of(cls, prior: Partition, posterior: Partition) -> "Evidence":
        return cls(posterior.inside, prior.inside, posterior.odds / prior.odds)


UNCONSTRAINED = Evidence(Mass(0.0), Mass(0.0), None)


@dataclass(frozen=True)
class Weighed:
    """The evidence for each hypothesis by name, and for what none of them covers."""

    hypotheses: dict[str, Evidence]
    rest: Evidence | None


def weigh(prior: Distribution, posterior: Distribution, region: Region, target: float = TARGET) -> Evidence:
    if not region.equalities:
        return Evidence.of(prior.partition([region], target), posterior.partition([region], target))
    fit, complexity = posterior.mass(region, target), prior.mass(region, target)
    return Evidence(fit, complexity, fit / complexity)  # an equality's complement has all the mass


def weigh_rest(
    prior: Distribution, posterior: Distribution, regions: Sequence[Region], target: float
) -> Evidence | None:
    """The evidence for "none of these", or None where the regions cover everything."""
    solid = [region for region in regions if not region.equalities]
    if not solid:
        return UNCONSTRAINED
    if cover_everything(solid):
        return None
    before = prior.partition(solid, target).swapped()
    # A parameter with a bounded range can be covered by regions that leave the rest of the line open.
    return Evidence.of(before, posterior.partition(solid, target).swapped()) if before.inside.log > -math.inf else None


def prior_probabilities(names: Sequence[str], weights: Mapping[str, float]) -> list[float]:
    """From relative weights, each 1 unless given."""
    if unknown := [f"“{name}”" for name in weights if name not in names]:
        raise InputError(f"A prior weight is given for {listed(unknown)}, but the names are {listed(list(names))}.")
    given = [weights.get(name, 1.0) for name in names]
    if not any(given):
        raise InputError("At least one prior weight must be above 0.")
    return [weight / math.fsum(given) for weight in given]


def posterior_probabilities(priors: Sequence[float], log_bayes_factors: Sequence[float]) -> list[float]:
    logs = np.array([math.log(prior) if prior else -math.inf for prior in priors]) + log_bayes_factors
    probabilities: list[float] = np.exp(logs - log_sum(logs)).tolist()
    return probabilities
