"""The linear model's parameters by name, and its main effects and interactions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from oddsmith.engine.arrays import Array, kronecker
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.models.summary import Factor, Summary
from oddsmith.engine.probability.region import Region


def cell_parts(factors: list[Factor]) -> list[tuple[Part, ...]]:
    return list(
        product(*([Part(f"factor {own.name}", (level, own.name + level)) for level in own.levels] for own in factors))
    )


def vocabulary(summary: Summary, separate_slopes: bool) -> Vocabulary:
    """Names in the order of B, row by row. An outcome with within levels is shown by those."""
    cells = cell_parts(summary.factors)
    slopes = [Part("term", (name, f"slope of {name}"), required=True) for name in summary.covariates]
    constant = () if summary.factors else (Part("term", ("intercept", "(Intercept)")),)
    terms = [Parameter(constant) if slopes and constant else Parameter(cell, constant) for cell in cells]
    terms += [Parameter((*cell, slope)) for cell in (cells if separate_slopes else [()]) for slope in slopes]
    columns = [(Part("outcome", (name, f"outcome {name}")),) for name in summary.outcomes]
    if summary.within:
        outcomes = list(map(Parameter, cell_parts(summary.within), columns))
    else:
        outcomes = [Parameter((), own) if len(columns) == 1 and terms[0].shown else Parameter(own) for own in columns]
    return Vocabulary(
        [Parameter(term.shown + own.shown, term.implied + own.implied) for term in terms for own in outcomes]
    )


@dataclass(frozen=True)
class Effect:
    """It is absent where `left @ B @ right.T = 0`."""

    name: str
    left: Array
    right: Array


def crossings(factors: list[Factor], rows: Callable[[int, bool], Array]) -> dict[tuple[str, ...], Array]:
    """For each set of factors, the empty one first, the product of their contrasts and the other factors' means."""
    varying = [factor for factor in factors if len(factor.levels) > 1]
    return {
        tuple(factor.name for factor in chosen): kronecker(rows(len(own.levels), own in chosen) for own in varying)
        for size in range(len(varying) + 1)
        for chosen in combinations(varying, size)
    }


def effects(summary: Summary, separate_slopes: bool) -> list[Effect]:
    """Effects on unweighted means. Several outcomes are taken jointly, and also as the levels of within factors."""
    cells, count, outcomes = len(summary.counts), len(summary.covariates), len(summary.outcomes)
    slopes = count * (cells if separate_slopes else 1)
    between, within = (
        crossings(own, _levels) for own in (summary.factors, summary.within or [Factor("outcome", summary.outcomes)])
    )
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
        found += [Effect(" × ".join(names + own), left, right) for own, right in within.items() if own]
    return found


def absences(summary: Summary, separate_slopes: bool) -> dict[str, Region]:
    """For each effect, the equalities that say it is absent."""
    rows = {effect.name: np.kron(effect.left, effect.right) for effect in effects(summary, separate_slopes)}
    return {name: Region(own, np.zeros(len(own)), len(own)) for name, own in rows.items()}


def _levels(count: int, compared: bool) -> Array:
    return np.diff(np.eye(count), axis=0) if compared else np.full((1, count), 1 / count)
