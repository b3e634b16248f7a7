"""What can be said with no hypothesis typed: each parameter's sign, and each effect's presence."""

from dataclasses import dataclass

import numpy as np

from oddsmith.engine.evidence.comparison import posterior_probabilities, weigh
from oddsmith.engine.hypotheses.centre import centre
from oddsmith.engine.models.model import Model
from oddsmith.engine.probability.region import Region

SIGN_PRIORS = (0.5, 0.25, 0.25)


@dataclass(frozen=True)
class Sign:
    """Posterior probabilities, from prior ones of 1/2, 1/4 and 1/4."""

    name: str
    zero: float
    negative: float
    positive: float


@dataclass(frozen=True)
class EffectEvidence:
    """The Bayes factor for the effect against its absence, and its posterior probability from a prior one of 1/2."""

    name: str
    log_bf: float
    log_bf_error: float
    probability: float


@dataclass(frozen=True)
class Exploration:
    parameters: list[Sign]
    effects: list[EffectEvidence]


def explore(model: Model, width: float) -> Exploration:
    signs, effects = [], []
    for name, row in zip(model.vocabulary.names, np.eye(len(model.vocabulary)), strict=True):
        zero = Region(row[None], np.zeros(1), 1)
        prior, posterior = model.distributions(centre([zero]), width)
        positive = [each.partition([Region(zero.rows, zero.values)]) for each in (prior, posterior)]
        logs = [
            weigh(prior, posterior, zero).against_unconstrained.log,
            positive[1].outside.log - positive[0].outside.log,
            positive[1].inside.log - positive[0].inside.log,
        ]
        signs.append(Sign(name, *posterior_probabilities(SIGN_PRIORS, logs)))
    for name, absent in model.effects().items():
        against = weigh(*model.distributions(centre([absent]), width), absent).against_unconstrained
        probability = posterior_probabilities([0.5, 0.5], [0, against.log])[0]
        effects.append(EffectEvidence(name, -against.log, against.error, probability))
    return Exploration(signs, effects)
