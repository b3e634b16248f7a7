"""The array type and the few array helpers that the whole engine shares."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def log_sum(logs: Array) -> float:
    """log(sum(exp(logs))), at a fraction of scipy.special.logsumexp's cost on small arrays."""
    top = float(logs.max())
    return top + math.log(np.exp(logs - top).sum()) if math.isfinite(top) else top


def row_norms(rows: Array) -> Array:
    norms: Array = np.sqrt((rows * rows).sum(axis=-1))
    return norms


def kronecker(parts: Iterable[Array]) -> Array:
    product: Array = np.ones((1, 1))
    for part in parts:
        product = np.kron(product, part)
    return product


def connected(adjacent: Array) -> Array:
    """For each pair of nodes, whether any path joins them."""
    reach = adjacent | np.eye(len(adjacent), dtype=bool)
    for _ in range(len(reach).bit_length()):
        reach = (steps := reach.astype(float)) @ steps > 0
    return reach


def cholesky(covariance: Array) -> Array:
    """Lower factors of one or many covariance matrices that rounding may have left just short of definite."""
    return np.linalg.cholesky(covariance * (1 + 1e-12 * np.eye(covariance.shape[-1])))


def row_space(rows: Array) -> Array:
    """Orthonormal rows that span the given ones."""
    norms = row_norms(rows)
    kept = norms > 0
    if not kept.any():
        return rows[:0]
    _, singular, directions = np.linalg.svd(rows[kept] / norms[kept, None], full_matrices=False)
    space: Array = directions[singular > 1e-11]
    return space
