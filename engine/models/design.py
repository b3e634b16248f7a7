"""The linear model's parameters by name, and its main effects and interactions."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from oddsmith.engine.arrays import Array, kronecker
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.models.summary import Summary


def vocabulary(summary: Summary, separate_slopes: bool) -> Vocabulary:
    """Names in the order of B, row by row."""
    levels = [
        [Part(f"factor {factor.name}", (level, factor.name + level)) for level in factor.levels]
        for factor in summary.factors
    ]
    cells = list(product(*levels))
    slopes = [Part("term", (name, f"slope of {name}"), required=True) for name in summary.covariates]
    outcomes = [Part("outcome", (name, f"outcome {name}")) for name in summary.outcomes]
    constant = () if summary.factors else (Part("term", ("intercept", "(Intercept)")),)
    terms = [Parameter(constant) if slopes and constant else Parameter(cell, constant) for cell in cells]
    terms += [Parameter((*cell, slope)) for cell in (cells if separate_slopes else [()]) for slope in slopes]
    return Vocabulary(
        [
            Parameter(term.shown, (*term.implied, outcome))
            if term.shown and len(outcomes) == 1
            else Parameter((*term.shown, outcome), term.implied)
            for term in terms
            for outcome in outcomes
        ]
    )


@dataclass(frozen=True)
class Effect:
    """It is absent where `left @ B @ right.T = 0`."""

    name: str
    left: Array
    right: Array


def effects(summary: Summary, separate_slopes: bool) -> list[Effect]:
    """Effects on unweighted means. Several outcomes are taken jointly, and also as the levels of a within factor."""
    cells, count, outcomes = len(summary.counts), len(summary.covariates), len(summary.outcomes)
    slopes = count * (cells if separate_slopes else 1)
    crossed = [factor for factor in summary.factors if len(factor.levels) > 1]
    between: dict[tuple[str, ...], Array] = {}
    for size in range(len(crossed) + 1):
        for chosen in combinations(crossed, size):
            parts = [_levels(len(factor.levels), factor in chosen) for factor in crossed]
            between[tuple(factor.name for factor in chosen)] = kronecker(parts)
    terms = [(names, np.pad(rows, ((0, 0), (0, slopes)))) for names, rows in between.items()]
    for name, unit in zip(summary.covariates, np.eye(count), strict=True):
        for names, rows in between.items() if separate_slopes else [((), np.ones((1, 1)))]:
            terms.append(((*names, name), np.pad(np.kron(rows, unit), ((0, 0), (cells, 0)))))
    found = []
    for names, left in terms:
        label = " × ".join(names)
        if names:
            found.append(Effect(label + (", on any outcome" if outcomes > 1 else ""), left, np.eye(outcomes)))
        if names and outcomes > 1:
            found.append(Effect(f"{label}, on the outcomes' mean", left, _levels(outcomes, False)))
        if outcomes > 1:
            found.append(Effect(" × ".join([*names, "outcome"]), left, _levels(outcomes, True)))
    return found


def _levels(count: int, compared: bool) -> Array:
    return np.diff(np.eye(count), axis=0) if compared else np.full((1, count), 1 / count)
