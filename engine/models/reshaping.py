"""Summaries of data that were not observed: pooled, of another size or spread, simulated, or as look-alike rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.summary import Summary


def design_key(summary: Summary) -> object:
    """The same for summaries that can be pooled."""
    factors = {factor.name: set(factor.levels) for factor in summary.factors}
    return set(summary.outcomes), set(summary.covariates), factors, [factor.name for factor in summary.within]


def pooled(summaries: Sequence[Summary], like: Summary) -> Summary:
    """Of all their rows together, with cells and variables in the order of `like`."""
    levels, aligned = {factor.name: factor.levels for factor in like.factors}, []
    for each in summaries:
        names = [factor.name for factor in each.factors]
        place = {frozenset(zip(names, cell, strict=True)): index for index, cell in enumerate(each.cells)}
        cells = [place[frozenset(zip(levels, cell, strict=True))] for cell in product(*levels.values())]
        order = [each.variables.index(name) for name in like.variables]
        aligned.append((each.counts[cells], each.means[cells][:, order], each.scatters[np.ix_(cells, order, order)]))
    counts, means, scatters = (np.array(own) for own in zip(*aligned, strict=True))
    shift = np.einsum("sc,scv->cv", counts / counts.sum(axis=0), means - means[0])
    gaps = means - means[0] - shift
    scatters = scatters.sum(axis=0) + np.einsum("sc,scv,scw->cvw", counts, gaps, gaps)
    excluded = sum(each.excluded for each in summaries)
    return replace(like, counts=counts.sum(axis=0), means=means[0] + shift, scatters=scatters, excluded=excluded)


def covariances(summary: Summary) -> Array:
    """Each cell's own; the pooled one for a cell of one case."""
    spare = (summary.counts - 1)[:, None, None]
    own, shared = summary.scatters / np.maximum(spare, 1), summary.scatters.sum(axis=0) / spare.sum()
    return np.asarray(np.where(spare > 0, own, shared))


def scaled_counts(counts: Array, factor: float) -> Array:
    return np.asarray(np.maximum((counts * factor).round().astype(int), 1))


def resized(summary: Summary, counts: Array) -> Summary:
    """With the same means, SDs and correlations."""
    return replace(summary, counts=counts, scatters=covariances(summary) * (counts - 1)[:, None, None])


def changed(model: LinearModel, change: Array, spread: float) -> Summary:
    """With `change` added to B, and the residuals multiplied by `spread`."""
    summary = model.summary
    cells, count, outcomes = len(summary.counts), len(summary.covariates), len(summary.outcomes)
    slopes, more = model.slopes(model.fit.coefficients), model.slopes(change)
    means, mapping = summary.means.copy(), np.tile(np.eye(count + outcomes), (cells, 1, 1))
    means[:, count:] += change[:cells] + np.einsum("cx,cxy->cy", (summary.means - summary.grand_means)[:, :count], more)
    mapping[:, :count, count:] = (1 - spread) * slopes + more
    mapping[:, count:, count:] *= spread
    return replace(summary, means=means, scatters=mapping.mT @ summary.scatters @ mapping)


def _roots(matrices: Array) -> Array:
    """R with R R' equal to each matrix, which may be singular. The columns come in order of size."""
    units = np.sqrt(matrices.diagonal(axis1=1, axis2=2))[:, :, None]
    values, vectors = np.linalg.eigh(matrices / np.where(units * units.mT > 0, units * units.mT, 1))
    return np.asarray(units * (vectors * np.sqrt(values * (values > 1e-12))[:, None])[:, :, ::-1])


def simulated(truth: Summary, size: int, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Means and scatters of `count` studies with `size` cases in each cell, by Bartlett's decomposition."""
    roots, (cells, variables) = _roots(covariances(truth)), truth.means.shape
    means = truth.means + (roots @ rng.normal(size=(count, cells, variables, 1)))[..., 0] / np.sqrt(size)
    left = np.maximum(size - 1 - np.arange(variables), 0)
    bartlett = np.tril(rng.normal(size=(count, cells, variables, variables)), -1) * (left > 0)
    bartlett += np.sqrt(2 * rng.gamma(left / 2, size=(count, cells, variables)))[..., None] * np.eye(variables)
    factors = roots @ bartlett
    return means, factors @ factors.mT


def look_alike(summary: Summary) -> list[Array]:
    """For each cell, normal rows that have exactly its means and cross-products."""
    rng, blocks = np.random.default_rng(0), []
    for cell, (size, root) in enumerate(zip(summary.counts.tolist(), _roots(summary.scatters), strict=True)):
        if (rank := int(root.any(axis=0).sum())) >= size:
            raise InputError(f"These statistics need at least {rank + 1} rows for {summary.describe(cell)}.")
        basis = np.linalg.qr(np.hstack([np.ones((size, 1)), rng.normal(size=(size, rank))]))[0][:, 1:]
        blocks.append(summary.means[cell] + basis @ root[:, :rank].T)
    return blocks
