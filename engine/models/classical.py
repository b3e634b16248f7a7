"""Descriptives and classical tests of a linear model, for comparison."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.hypotheses.forms import Form, as_rows
from oddsmith.engine.models import design
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.summary import Summary


@dataclass(frozen=True)
class Descriptive:
    """`sd` is left out below three cases, where it would give their values away."""

    group: str
    variable: str
    n: int
    mean: float
    sd: float | None


@dataclass(frozen=True)
class FTest:
    effect: str
    f: float
    df1: int
    df2: float
    p: float


@dataclass(frozen=True)
class TTest:
    """Two-sided, of the contrast against `value`."""

    contrast: str
    value: float
    t: float
    df: int
    p: float


@dataclass(frozen=True)
class Classical:
    descriptives: list[Descriptive]
    f_tests: list[FTest]
    t_tests: list[TTest]


def classical(model: LinearModel, contrasts: list[tuple[str, Form, float]]) -> Classical:
    f_tests = [_f_test(model, effect) for effect in design.effects(model.summary, model.separate_slopes)]
    return Classical(descriptives(model.summary), f_tests, _t_tests(model, contrasts))


def descriptives(summary: Summary) -> list[Descriptive]:
    cells = zip(summary.cells, summary.counts.tolist(), summary.means.tolist(), summary.scatters, strict=True)
    return [
        Descriptive(":".join(cell), name, n, mean, math.sqrt(squares / (n - 1)) if n > 2 else None)
        for cell, n, means, scatter in cells
        for name, mean, squares in zip(summary.variables, means, scatter.diagonal().tolist(), strict=True)
    ]


def _f_test(model: LinearModel, effect: design.Effect) -> FTest:
    """Rao's F for Wilks' lambda, which with one outcome contrast is the usual type III F."""
    fit, (between, within) = model.fit, (len(effect.left), len(effect.right))
    estimate = effect.left @ fit.coefficients @ effect.right.T
    explained = estimate.T @ np.linalg.solve(effect.left @ fit.inverse @ effect.left.T, estimate)
    ratio = np.linalg.solve(effect.right @ fit.scatter @ effect.right.T, explained)
    log_lambda = max(float(np.linalg.slogdet(np.eye(within) + ratio)[1]), 0)
    df1 = between * within
    power = math.sqrt((df1**2 - 4) / (between**2 + within**2 - 5)) if df1 > 2 else 1
    df2 = (model.df - (within - between + 1) / 2) * power - df1 / 2 + 1
    f = math.expm1(log_lambda / power) * df2 / df1
    return FTest(effect.name, f, df1, df2, float(special.fdtrc(df1, df2, f)))


def _t_tests(model: LinearModel, contrasts: list[tuple[str, Form, float]]) -> list[TTest]:
    fit = model.fit
    rows, offsets = as_rows([form for _, form, _ in contrasts], fit.coefficients.size)
    rows = rows if model.mapping is None else rows @ model.mapping
    errors = np.sqrt((rows @ np.kron(fit.inverse, fit.scatter / model.df) * rows).sum(axis=1))
    statistics = (rows @ fit.coefficients.ravel() - offsets - [value for _, _, value in contrasts]) / errors
    return [
        TTest(name, value, t, model.df, float(2 * special.stdtr(model.df, -abs(t))))
        for (name, _, value), t in zip(contrasts, statistics.tolist(), strict=True)
    ]
