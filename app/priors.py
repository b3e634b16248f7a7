"""Priors on an effect size or a correlation: the ready-made ones, and any one in words."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from oddsmith.app.formatting import plain
from oddsmith.app.kinds import OnCorrelation, OnEffect
from oddsmith.engine.models.priors import CorrelationPrior, EffectPrior, Prior


@dataclass(frozen=True)
class Preset:
    label: str
    source: str
    prior: OnEffect | OnCorrelation


# By the kind of model. The first is the default.
PRESETS = {
    "t_test": {
        "jasp": Preset("JASP", "The default of JASP and R's BayesFactor", OnEffect(family="cauchy", scale=0.5**0.5)),
        "wide": Preset(
            "unit Cauchy", "The default that Bem et al. (2011) object to", OnEffect(family="cauchy", scale=1)
        ),
        "williams": Preset(
            "Williams", "Williams (2016): typical effects in social psychology", OnEffect(family="cauchy", scale=0.43)
        ),
        "bem": Preset(
            "Bem",
            "Bem et al. (2011): knowledge-based, 90% of effects within ±0.5",
            OnEffect(family="normal", probability=0.9, within=0.5),
        ),
    },
    "correlation": {
        "jasp": Preset("JASP", "The default of JASP: all correlations alike", OnCorrelation(family="beta", width=1)),
        "medium": Preset("BayesFactor", "The default of R's BayesFactor", OnCorrelation(family="beta", width=1 / 3)),
    },
}
_SMALL_AND_LARGE = {"delta": (0.2, 0.8), "rho": (0.1, 0.5)}  # Cohen's conventions


@dataclass(frozen=True)
class PriorDescription:
    """The prior's probability of a size below `small` is `p_small`, and of one beyond `large` it is `p_large`."""

    name: str
    scale: float
    small: float
    p_small: float
    large: float
    p_large: float


def chosen(kind: str, given: OnEffect | OnCorrelation | None) -> OnEffect | OnCorrelation:
    return given or next(iter(PRESETS[kind].values())).prior


def build(given: OnEffect | OnCorrelation) -> Prior:
    if isinstance(given, OnCorrelation):
        return CorrelationPrior(given.width)
    df = given.df or (1 if given.family == "cauchy" else math.inf)
    if given.probability and given.within:
        return EffectPrior.sure_of(given.probability, given.within, given.location, df)
    return EffectPrior(given.location, given.scale or 1, df)


def name(prior: Prior, digits: int = 4) -> str:
    scale = plain(float(prior.scale), digits)
    if isinstance(prior, CorrelationPrior):
        return f"stretched beta, width {scale}"
    settings = f"{plain(float(prior.location), digits)}, {scale}"
    return {1: f"Cauchy({settings})", math.inf: f"normal({settings})"}.get(prior.df, f"t({settings}, df {prior.df:g})")


@lru_cache(64)
def describe(prior: Prior) -> PriorDescription:
    small, large = _SMALL_AND_LARGE[prior.parameter]
    shares = np.exp(prior.log_cells([-prior.limit, -large, -small, small, large, prior.limit])[0]).tolist()
    return PriorDescription(name(prior), float(prior.scale), small, shares[2], large, shares[0] + shares[-1])
