"""Posterior estimates and credible intervals: of parameters, of contrasts, and under a hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oddsmith.engine.hypotheses.forms import Form, as_rows
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.hypotheses.reduction import Constraint
from oddsmith.engine.probability.distribution import Distribution, Posterior
from oddsmith.engine.probability.region import Region


@dataclass(frozen=True)
class Estimate:
    """The posterior mean and the central credible interval."""

    name: str
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class ContrastEstimate(Estimate):
    """`bounds` are the values that the hypotheses compare it with. `is_named` if the user named it with :=."""

    bounds: list[float]
    is_named: bool


@dataclass(frozen=True)
class ConstraintResult:
    """One constraint by itself: an inequality's posterior probability, or an equality's Bayes factor."""

    text: str
    contrast: Estimate
    probability: float | None
    log_bf_u: float | None


@dataclass(frozen=True)
class Contrast:
    name: str
    form: Form
    bounds: list[float]


def contrasts(reading: Reading) -> list[Contrast]:
    """The named contrasts, then the others that are constrained; each once, whatever its sign."""
    found = [Contrast(name, form, []) for name, form in reading.contrasts.items() if form.terms]
    known = {contrast.form.key: contrast for contrast in found}
    for constraint in _constraints(reading):
        form = constraint.contrast
        contrast = known.get(form.key) or known.get(form.times(-1).key)
        if contrast is None:
            contrast = known[form.key] = Contrast(constraint.label, form, [])
            found.append(contrast)
        sign = 1 if contrast.form.lead == constraint.form.lead else -1
        if (bound := float(contrast.form.constant - sign * constraint.form.constant)) not in contrast.bounds:
            contrast.bounds.append(bound)
    return found


def _constraints(reading: Reading) -> list[Constraint]:
    typed = {each.text: each for hypothesis in reading.hypotheses for each in hypothesis.constraints}
    return [constraint for constraint in typed.values() if constraint.form.terms]


@dataclass(frozen=True)
class Estimation:
    posterior: Posterior
    names: list[str]
    level: float

    def _estimates(self, names: Sequence[str], forms: Sequence[Form]) -> list[Estimate]:
        if not forms:
            return []
        rows, offsets = as_rows(forms, len(self.names))
        marginals, tail = self.posterior.marginals(rows), (1 - self.level) / 2
        columns = np.array([marginals.mean, marginals.quantile(tail), marginals.quantile(1 - tail)]) - offsets
        return [Estimate(name, *numbers) for name, numbers in zip(names, columns.T.tolist(), strict=True)]

    def parameters(self) -> list[Estimate]:
        return self._estimates(self.names, [Form({index: 1}) for index in range(len(self.names))])

    def contrasts(self, reading: Reading) -> list[ContrastEstimate]:
        found = contrasts(reading)
        estimates = self._estimates([each.name for each in found], [each.form for each in found])
        return [
            ContrastEstimate(
                own.name, own.estimate, own.lower, own.upper, contrast.bounds, own.name in reading.contrasts
            )
            for own, contrast in zip(estimates, found, strict=True)
        ]

    def constraints(self, reading: Reading, prior: Distribution) -> dict[str, ConstraintResult]:
        """By their text."""
        typed = _constraints(reading)
        if not typed:
            return {}
        estimates = self._estimates([each.label for each in typed], [each.contrast for each in typed])
        rows, values = as_rows([each.form for each in typed], len(self.names))
        probabilities = self.posterior.marginals(rows).above(values).tolist()
        equal, log_bfs = [each.is_equality for each in typed], np.zeros(len(typed))
        if any(equal):
            planes = rows[equal], values[equal]
            log_bfs[equal] = self.posterior.log_densities(*planes) - prior.log_densities(*planes)
        return {
            each.text: ConstraintResult(
                each.text, estimate, *((None, log_bf) if each.is_equality else (probability, None))
            )
            for each, estimate, probability, log_bf in zip(
                typed, estimates, probabilities, log_bfs.tolist(), strict=True
            )
        }

    def under(self, region: Region, reading: Reading) -> tuple[list[Estimate], list[Estimate]]:
        """Parameters and contrasts in the posterior that is restricted to the region."""
        found, size = contrasts(reading), len(self.names)
        rows, offsets = as_rows([each.form for each in found], size)
        weights, draws = self.posterior.draws(region, np.eye(size))
        draws, tail = np.concatenate([draws, rows @ draws - offsets[:, None]]), (1 - self.level) / 2
        limits = np.quantile(draws, [tail, 1 - tail], axis=1, weights=weights, method="inverted_cdf")
        names, columns = self.names + [each.name for each in found], np.vstack([draws @ weights, limits])
        estimates = [Estimate(name, *numbers) for name, numbers in zip(names, columns.T.tolist(), strict=True)]
        return estimates[:size], estimates[size:]
