"""The default ANOVA or regression: a table of models, and the evidence for including each effect."""

import math
from dataclasses import dataclass

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.anova import Anova, Scales
from oddsmith.engine.models.subsets import all_subsets
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.lattice import marginal_likelihood
from oddsmith.engine.probability.masses import LONE_TARGET, Mass

MOST_LISTED = 200


@dataclass(frozen=True)
class ModelEvidence:
    """`log_bf` is against the null model."""

    terms: list[str]
    log_bf: float
    log_bf_error: float
    probability: float


@dataclass(frozen=True)
class Inclusion:
    """`log_bf` sets all models with the effect against all without it.

    `log_bf_matched` keeps to pairs of models that differ in nothing else, so an interaction lends it no evidence.
    """

    name: str
    prior_probability: float
    probability: float
    log_bf: float
    log_bf_error: float
    log_bf_matched: float
    log_bf_matched_error: float


@dataclass(frozen=True)
class ModelComparison:
    """All `count` models are equally probable beforehand. The best are listed first, and the null model always."""

    count: int
    models: list[ModelEvidence]
    effects: list[Inclusion]

    @property
    def largest_error(self) -> float:
        return max(each.log_bf_error for each in self.models)


def compare_models(summary: Summary, scales: Scales) -> ModelComparison:
    anova = Anova(summary, scales)
    if not anova.terms:
        raise InputError("An ANOVA or regression needs a factor, a covariate or several outcomes.")
    if all(term.is_covariate for term in anova.terms):
        included, logs, errors = all_subsets(summary, scales.covariates)
    else:
        included = anova.models()
        masses = [marginal_likelihood(anova.hierarchy(own), LONE_TARGET, seed) for seed, own in enumerate(included)]
        logs, errors = np.array([(mass.log - masses[0].log, mass.error) for mass in masses]).T
    names, probabilities = np.array([term.name for term in anova.terms]), np.exp(logs - log_sum(logs))
    best = np.argsort(-logs, kind="stable")[:MOST_LISTED].tolist()
    models = [
        ModelEvidence(
            names[included[at]].tolist(),
            float(logs[at]),
            math.hypot(errors[at], errors[0]) if at else 0.0,
            float(probabilities[at]),
        )
        for at in dict.fromkeys([*best, 0])
    ]
    effects = []
    for term, having in zip(anova.terms, included.T, strict=True):
        plain = ~included[:, [term.parts < other.parts for other in anova.terms]].any(axis=1)
        ready = included[:, [other.parts < term.parts for other in anova.terms]].all(axis=1)
        overall = _mean(logs, errors, having) / _mean(logs, errors, ~having)
        matched = _mean(logs, errors, having & plain) / _mean(logs, errors, ~having & ready)
        shares = float(having.mean()), min(float(probabilities[having].sum()), 1.0)
        effects.append(Inclusion(term.name, *shares, overall.log, overall.error, matched.log, matched.error))
    return ModelComparison(len(logs), models, effects)


def _mean(logs: Array, errors: Array, chosen: Array) -> Mass:
    total = log_sum(logs[chosen])
    return Mass(total - math.log(chosen.sum()), float(np.linalg.norm(np.exp(logs[chosen] - total) * errors[chosen])))
