"""Integration over Σ: by quadrature where it is one variance, else by importance sampling."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability.draws import gamma_draws
from oddsmith.engine.probability.families import MatrixT, Normals

QUADRATURE_ERROR = 1e-5  # bounds what the step and the cut-off below leave
_NEGLIGIBLE = 14.0  # nodes this far below the largest, in logs, end the rule


def quadrature(
    family: MatrixT, centre: Array, dimensions: int, log_given: Callable[[Normals], Array]
) -> tuple[Normals, Array]:
    """Weighted normals at the nodes of a trapezoid rule in log σ², and the log terms of the integral.

    The rule converges geometrically. It starts around `centre` and grows until both ends are negligible.
    `log_given` is the log integrand for each normal, its weight included; `dimensions` bounds how much it can
    sharpen the peak.
    """
    if math.isinf(family.df):
        normals = family.given(family.typical[None])
        return normals, log_given(normals)
    half = family.df / 2
    step = 2 * math.pi / (math.sqrt(26 * (half + dimensions / 2)) + 5)

    def at(nodes: Array) -> Normals:
        sigma = centre[0, 0] * np.exp(step * nodes)
        gamma = family.scatter[0, 0] / (2 * sigma)
        weights = half * np.log(gamma) - gamma - math.lgamma(half) + math.log(step)
        return family.given(sigma[:, None, None]).weighted(weights)

    reach = math.ceil(5.3 / (step * math.sqrt(half)))
    nodes = np.arange(-min(reach, 9), reach + math.ceil(9 / (step * half)) + 1)
    terms = log_given(at(nodes))
    for _ in range(200):
        if terms[0] > terms.max() - _NEGLIGIBLE:
            more = nodes[0] + np.arange(-reach, 0)
            nodes, terms = np.concatenate([more, nodes]), np.concatenate([log_given(at(more)), terms])
        elif terms[-1] > terms.max() - _NEGLIGIBLE:
            more = nodes[-1] + 1 + np.arange(reach)
            nodes, terms = np.concatenate([nodes, more]), np.concatenate([terms, log_given(at(more))])
        else:
            break
    if np.isnan(terms).any():
        raise OverflowError
    kept = terms >= terms.max() - _NEGLIGIBLE - 1
    return at(nodes[kept]), terms[kept]


def integral(family: MatrixT, centre: Array, dimensions: int, log_given: Callable[[Normals], Array]) -> float:
    return log_sum(quadrature(family, centre, dimensions, log_given)[1])


def wishart_mixture(family: MatrixT, centre: Array, uniform: Array) -> Normals:
    """Weighted normals for inverse Wishart draws of Σ around `centre`, by Bartlett's decomposition."""
    size = family.columns
    bartlett, weights = np.zeros((uniform.shape[1], size, size)), np.zeros(uniform.shape[1])
    for index in range(size):
        gamma, logs = gamma_draws((family.df - index) / 2, uniform[index])
        bartlett[:, index, index], weights = np.sqrt(2 * gamma + 1e-10), weights + logs
    bartlett[:, *np.tril_indices(size, -1)] = special.ndtri(uniform[size:]).T
    root = np.linalg.cholesky(centre * family.df)
    relative = np.linalg.solve(root, np.linalg.solve(root, family.scatter).T)
    weights -= ((relative - np.eye(size)) @ bartlett * bartlett).sum(axis=(1, 2)) / 2
    weights += family.df / 2 * np.linalg.slogdet(relative)[1]
    factor = np.linalg.inv(bartlett) @ root.T
    return family.given(factor.mT @ factor).weighted(weights)
