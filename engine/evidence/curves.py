"""One Bayes factor of a t test or correlation under many priors at once."""

from dataclasses import dataclass, replace

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.evidence.comparison import FAIL_SAFE_NAMES
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models.priors import EffectPrior, Prior
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability import line

POINTS = 100
_SIDE = 25  # of the map


@dataclass(frozen=True)
class Curve:
    """The log Bayes factor of `first` against `second` at each scale, with a row for each location."""

    first: str
    second: str
    locations: list[float]
    scales: list[float]
    log_bf: list[list[float]]
    log_bf_error: float


@dataclass(frozen=True)
class Rivals:
    """Two entries of a result by name: hypotheses, the unconstrained model, or else the rest."""

    reading: Reading
    first: str
    second: str

    def log_bf(self, model: SingleModel, prior: Prior) -> tuple[Array, float]:
        """For each of the priors, and the largest error."""
        regions = {hypothesis.name: hypothesis.region for hypothesis in self.reading.hypotheses}
        ends = model.ends(list(regions.values()))
        panels, before = model.integrated(prior, ends), prior.log_cells(ends)

        def log_evidence(name: str) -> Array:
            if name in regions and regions[name].equalities:
                return model.likelihood.log(prior.stretched(np.array(line.bounds(regions[name]))))
            others = [] if name == FAIL_SAFE_NAMES["unconstrained"] else list(regions.values())
            cells = line.covered(ends, [regions[name]]) if name in regions else ~np.array(line.covered(ends, others))
            fit, complexity = (np.logaddexp.reduce(each[:, cells], axis=1) for each in (panels.cells, before))
            return np.asarray(fit - complexity)

        logs = np.broadcast_to(log_evidence(self.first) - log_evidence(self.second), len(before))
        return logs, 2 * float(panels.errors.max())

    def by_scale(self, model: SingleModel) -> Curve:
        scales = _widest(model.prior) * np.arange(1, POINTS + 1) / POINTS
        logs, error = self.log_bf(model, replace(model.prior, scale=scales))
        location = float(model.prior.location) if isinstance(model.prior, EffectPrior) else 0.0
        return Curve(self.first, self.second, [location], scales.tolist(), [logs.tolist()], error)

    def by_location_and_scale(self, model: SingleModel) -> Curve | None:
        """A correlation's prior has no location."""
        if not isinstance(prior := model.prior, EffectPrior):
            return None
        locations = max(1.0, 1.5 * abs(float(prior.location))) * np.linspace(-1, 1, _SIDE)
        scales = _widest(prior) * np.arange(1, _SIDE + 1) / _SIDE
        logs, error = self.log_bf(model, EffectPrior(locations.repeat(_SIDE), np.tile(scales, _SIDE), prior.df))
        return Curve(
            self.first, self.second, locations.tolist(), scales.tolist(), logs.reshape(_SIDE, -1).tolist(), error
        )


def _widest(prior: Prior) -> float:
    return max(1.5, 1.5 * float(prior.scale))
