"""Integration over Σ: by quadrature where it is one variance, else by importance sampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, log_sum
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
    kept = terms >= terms.max() - _NEGLIGIBLE - 1
    return at(nodes[kept]), terms[kept]


def integral(family: MatrixT, centre: Array, dimensions: int, log_given: Callable[[Normals], Array]) -> float:
    return log_sum(quadrature(family, centre, dimensions, log_given)[1])


@dataclass(frozen=True)
class WishartProposal:
    """Draws Σ from an inverse Wishart with `df` around `centre`, weighted to the family's own."""

    family: MatrixT
    centre: Array
    df: float

    @property
    def dimensions(self) -> int:
        return 0 if math.isinf(self.df) else self.family.columns * (self.family.columns + 1) // 2

    def draw(self, uniform: Array) -> Normals:
        """Weighted normals from (dimensions, n) uniforms, by Bartlett's decomposition."""
        family, size = self.family, self.family.columns
        if not self.dimensions:
            return family.given(self.centre[None])
        bartlett, weights = np.zeros((uniform.shape[1], size, size)), np.zeros(uniform.shape[1])
        for index in range(size):
            gamma, weight = _gamma((self.df - index) / 2, uniform[index])
            bartlett[:, index, index] = np.sqrt(2 * gamma)
            weights += weight + (family.df - self.df) / 2 * np.log(gamma)
            weights += math.lgamma((self.df - index) / 2) - math.lgamma((family.df - index) / 2)
        root = np.linalg.cholesky(self.centre * self.df)
        relative = np.linalg.solve(root, np.linalg.solve(root, family.scatter).T)
        weights += family.df / 2 * np.linalg.slogdet(relative)[1]
        if size == 1:
            precision = bartlett * bartlett
            return family.given(root**2 / precision).weighted(weights - (relative[0, 0] - 1) * precision[:, 0, 0] / 2)
        bartlett[:, *np.tril_indices(size, -1)] = special.ndtri(uniform[size:]).T
        weights -= ((relative - np.eye(size)) @ bartlett * bartlett).sum(axis=(1, 2)) / 2
        factor = np.linalg.inv(bartlett) @ root.T
        return family.given(factor.mT @ factor).weighted(weights)


def _gamma(shape: float, uniform: Array) -> tuple[Array, Array]:
    """Gamma draws and their log weights. The cube of a normal is far cheaper than the exact quantile."""
    if shape < 4:
        return np.maximum(special.gammaincinv(shape, uniform), 1e-10), np.zeros(len(uniform))
    normal, mode = special.ndtri(uniform), shape - 1 / 3
    root = np.maximum(1 + normal / math.sqrt(9 * mode), 1e-3)
    cube = root * root * root
    constant = (mode - 1 / 6) * math.log(mode) - mode - math.lgamma(shape) + math.log(2 * math.pi) / 2
    return mode * cube, constant + normal * normal / 2 + mode * (1 - cube + np.log(cube))
