"""A model with one parameter: a prior on an effect size or a correlation, and its likelihood."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.hypotheses.reading import Hypothesis
from oddsmith.engine.models.likelihoods import Likelihood
from oddsmith.engine.models.priors import Prior
from oddsmith.engine.models.samples import LARGEST_T
from oddsmith.engine.probability import line
from oddsmith.engine.probability.line import Line, LinePosterior
from oddsmith.engine.probability.masses import Mass
from oddsmith.engine.probability.panels import Panels, integrate
from oddsmith.engine.probability.region import Region

_FINEST = 1e-12  # the least gap between two bounds
_REACH = 18  # standard errors beyond which the likelihood is negligible


@cache
def _vocabulary(name: str) -> Vocabulary:
    return Vocabulary([Parameter((Part("term", (name, {"delta": "δ", "rho": "ρ"}[name])),))])


@dataclass(frozen=True)
class SingleModel:
    likelihood: Likelihood
    prior: Prior
    n: int
    _known: dict[tuple[float, ...], tuple[Line, LinePosterior]] = field(default_factory=dict, init=False, compare=False)

    @property
    def vocabulary(self) -> Vocabulary:
        return _vocabulary(self.prior.parameter)

    def effects(self) -> dict[str, Region]:
        return {}

    def objections(self, hypothesis: Hypothesis) -> Iterator[str]:
        (lower, upper), limit = line.interval(hypothesis.region), self.prior.limit
        if lower >= limit or upper <= -limit or (lower <= -limit and upper >= limit):
            what = "is always true" if lower <= -limit and upper >= limit else "can never hold"
            yield f"{what}, because a correlation lies between −1 and 1"
        if any(LARGEST_T < abs(bound) < math.inf for bound in (lower, upper)):
            yield "has a bound beyond a million, but the parameter is standardized"

    def ends(self, regions: Sequence[Region]) -> list[float]:
        """The parameter's limits, and between them 0 and every bound of an interval."""
        limit = self.prior.limit
        found = {bound for region in regions if not region.equalities for bound in line.bounds(region)}
        ends = [-limit, *sorted(bound for bound in found | {0.0} if abs(bound) < limit), limit]
        for lower, upper in pairwise(ends):
            if upper - lower < _FINEST * min(max(abs(lower), 1), LARGEST_T):
                raise InputError(f"The bounds {lower!r} and {upper!r} are too close to tell apart. Make them the same.")
        return ends

    def integrated(self, prior: Prior, ends: Sequence[float]) -> Panels:
        """Prior times likelihood, between these ends."""
        likelihood, cuts = self.likelihood, prior.stretched(np.array(ends[1:-1])).tolist()
        features = [(place, 2 * error) for place, error in likelihood.peaks] + prior.features
        features += [(cut, 3 / (likelihood.steepness(cut) + prior.steepness(cut))) for cut in cuts]
        reach = _REACH * max(error for _, error in likelihood.peaks)
        return integrate(lambda places: prior.log_density(places) + likelihood.log(places), features, cuts, reach)

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Line, LinePosterior]:
        """The prior is the user's own, so of the centre only its regions' bounds matter."""
        ends = self.ends(centre.regions)
        if (width, *ends) not in self._known:
            self._known[width, *ends] = self._lines(self.prior.widened(width), ends)
        return self._known[width, *ends]

    def _lines(self, prior: Prior, ends: list[float]) -> tuple[Line, LinePosterior]:
        @cache
        def at(values: tuple[float, ...]) -> tuple[Array, Array]:
            places = prior.stretched(np.array(values))
            before = prior.log_density(places)[0] + prior.log_stretch(np.array(values))
            return before, before + self.likelihood.log(places)

        panels = self.integrated(prior, ends)
        cells = list(map(Mass, panels.cells[0].tolist(), panels.errors[0].tolist()))
        return (
            Line(ends, list(map(Mass, prior.log_cells(ends)[0].tolist())), lambda values: at(tuple(values))[0]),
            LinePosterior(ends, cells, lambda values: at(tuple(values))[1], panels, prior),
        )
