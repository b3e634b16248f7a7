"""The Bayes factors of simulated studies. Only their summary statistics are drawn, many studies at a time."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import weigh
from oddsmith.engine.evidence.curves import Rivals
from oddsmith.engine.evidence.findings import prior_centre
from oddsmith.engine.hypotheses.reading import Hypothesis, Reading
from oddsmith.engine.models import batched, reshaping, samples
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.priors import Prior
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability.batch import log_outside

_ROUGH = 0.02  # the numerical error that one simulated Bayes factor may have
_KNOTS = 24


@dataclass(frozen=True)
class Contest:
    """The Bayes factor of one hypothesis against another, or against its complement."""

    reading: Reading
    first: Hypothesis
    second: Hypothesis | None

    @property
    def both(self) -> list[Hypothesis]:
        return [self.first, *filter(None, [self.second])]


@dataclass(frozen=True)
class TStudies:
    """t tests of one or two groups with a true effect size."""

    contest: Contest
    delta: float
    groups: int
    prior: Prior
    chunk = 10_000

    @property
    def truth(self) -> Array:
        return np.array([self.delta])

    def model(self, size: int, t: float = 0.0) -> SingleModel:
        return SingleModel(samples.from_t(t, [size] * self.groups).likelihood, self.prior, size * self.groups)

    def log_bfs(self, size: int, count: int, rng: np.random.Generator) -> Array:
        """The Bayes factor depends on t alone, and smoothly, so it is interpolated."""
        df, contest = self.groups * (size - 1), self.contest
        t = (rng.normal(size=count) + self.delta * math.sqrt(size / self.groups)) / np.sqrt(
            rng.chisquare(df, count) / df
        )
        rivals = Rivals(
            replace(contest.reading, hypotheses=contest.both),
            contest.first.name,
            contest.second.name if contest.second else "",
        )
        places = np.arcsinh(t.clip(-samples.LARGEST_T, samples.LARGEST_T))

        def exact(knots: Array) -> Array:
            return np.array([rivals.log_bf(self.model(size, math.sinh(knot)), self.prior)[0][0] for knot in knots])

        ends = [places.min() - 0.01, places.max() + 0.01]
        degree = max(_KNOTS, math.ceil(8 * (ends[1] - ends[0])))
        return np.asarray(np.polynomial.Chebyshev.interpolate(exact, degree, ends)(places))


@dataclass(frozen=True)
class LinearStudies:
    """Studies drawn from normal populations with the means and covariances of a model's summary."""

    contest: Contest
    assumed: LinearModel
    width: float

    @property
    def truth(self) -> Array:
        return self.assumed.estimates

    @property
    def chunk(self) -> int:
        """Studies that take at most about a second together."""
        if not self._are_batched:
            return 25
        passes = 8 if self.assumed.method == "encompassing" else 1
        return min(2500, max(25, 100_000 // len(self.truth) ** 2 // passes))

    def model(self, size: int) -> LinearModel:
        summary = self.assumed.summary
        if size * len(summary.counts) < sum(self.assumed.fit.coefficients.shape) + 2:
            raise InputError(f"A size of {size} is too small for a model with this many outcomes and covariates.")
        return replace(self.assumed, summary=reshaping.resized(summary, np.full(len(summary.counts), size)))

    @cached_property
    def _are_batched(self) -> bool:
        return batched.can_weigh(self.assumed, [each.region for each in self.contest.both])

    def log_bfs(self, size: int, count: int, rng: np.random.Generator) -> Array:
        model = self.model(size)
        means, scatters = reshaping.simulated(self.assumed.summary, size, count, rng)
        if self._are_batched:
            return self.together(model, means, scatters, rng)
        return np.array([self.alone(model, *each) for each in zip(means, scatters, strict=True)])

    def alone(self, model: LinearModel, means: Array, scatters: Array) -> float:
        own, contest = replace(model, summary=replace(model.summary, means=means, scatters=scatters)), self.contest
        distributions = own.distributions(prior_centre(own, contest.reading), self.width)
        first, *others = (weigh(*distributions, each.region, _ROUGH) for each in contest.both)
        odds = first.against_unconstrained / others[0].against_unconstrained if others else first.against_complement
        assert odds
        return odds.log

    def together(self, model: LinearModel, means: Array, scatters: Array, rng: np.random.Generator) -> Array:
        centre = prior_centre(model, self.contest.reading)
        prior, posterior = batched.distributions(model, centre, self.width, means, scatters)
        logs = [posterior.log_mass(each.region, rng) - prior.log_mass(each.region, rng) for each in self.contest.both]
        if not self.contest.second and not (region := self.contest.first.region).equalities:
            logs.append(log_outside(posterior, region, rng) - log_outside(prior, region, rng))
        return np.asarray(logs[0] - sum(logs[1:]))
