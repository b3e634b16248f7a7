"""All that a t test or a correlation needs of its data: a statistic and the sample sizes."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.models import regression
from oddsmith.engine.models.advice import UNEQUAL
from oddsmith.engine.models.classical import Descriptive, descriptives
from oddsmith.engine.models.likelihoods import CorrelationLikelihood, TLikelihood
from oddsmith.engine.models.summary import Summary

LARGEST_T = 1e6


@dataclass(frozen=True)
class Sample:
    """`meaning` says what the parameter is. `p` is the classical two-sided p value."""

    name: str
    meaning: str
    statistic: Literal["t", "r"]
    value: float
    sizes: list[int]
    df: int
    p: float
    excluded: int = 0
    descriptives: list[Descriptive] = field(default_factory=list)

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def likelihood(self) -> TLikelihood | CorrelationLikelihood:
        if self.statistic == "r":
            return CorrelationLikelihood(self.value, self.df)
        return TLikelihood(self.value, self.df, _effective(self.sizes))

    @property
    def observed(self) -> float:
        """Cohen's d, or r."""
        return self.value if self.statistic == "r" else self.likelihood.peak

    @property
    def notes(self) -> list[str]:
        deviations = sorted(each.sd or 0 for each in self.descriptives[-2:] if each.n >= 5)
        if len(self.sizes) == len(deviations) == 2 and deviations[1] >= UNEQUAL * deviations[0]:
            return [
                f"The groups' SDs are {deviations[0]:.3g} and {deviations[1]:.3g}, and this test takes them as equal. "
                "The linear model, under “Own hypotheses”, can allow unequal variances."
            ]
        return []


def _effective(sizes: list[int]) -> float:
    return 1 / sum(1 / size for size in sizes)


def _p(t: float, df: int) -> float:
    return float(2 * special.stdtr(df, -abs(t)))


def from_t(t: float, sizes: list[int]) -> Sample:
    if min(sizes) < 2:
        raise InputError(f"A t test needs n of at least 2{' in each group' * (len(sizes) > 1)}, and n is 1.")
    what = "the first group's mean minus the second's" if len(sizes) > 1 else "the mean minus the test value"
    df = sum(sizes) - len(sizes)
    return Sample("t test", f"{what}, in standard deviations", "t", t, sizes, df, _p(t, df))


def from_d(d: float, sizes: list[int]) -> Sample:
    return from_t(d * math.sqrt(_effective(sizes)), sizes)


def from_means(summary: Summary, test_value: float) -> Sample:
    """Of the last outcome, in one group or two. Earlier outcomes are the measures whose difference it is."""
    name, sizes = summary.outcomes[-1], summary.counts.tolist()
    if min(sizes) < 2:
        where = summary.describe(sizes.index(1))
        raise InputError(f"“{name}” has n = 1 in {where}. A t test needs at least 2 to estimate the variance.")
    df, means = summary.n - len(sizes), summary.means[:, -1].tolist()
    deviation = math.sqrt(summary.scatters[:, -1, -1].sum() / df)
    if deviation <= 1e-15 * max(np.abs(summary.means).max(), math.sqrt(summary.scatters.max() / df)):
        raise InputError(f"“{name}” does not vary{' within the groups' * (len(sizes) > 1)}, so it has no t test.")
    t = (means[0] - sum(means[1:]) - test_value) / deviation * math.sqrt(_effective(sizes))
    if not abs(t) <= LARGEST_T:
        raise InputError(f"The t of “{name}” is beyond a million. Check its values, and the test value.")
    groups = [f"“{':'.join(cell)}”" for cell in summary.cells]
    parts = [f"the mean of “{name}”" + f" in {groups[0]} minus that in {groups[-1]}" * (len(sizes) > 1)]
    parts += [f"minus {test_value:.12g}".replace("-", "−")] * bool(test_value)
    meaning = ", ".join([*parts, "in standard deviations" + " of that difference" * (len(summary.outcomes) > 1)])
    return Sample(name, meaning, "t", t, sizes, df, _p(t, df), summary.excluded, descriptives(summary))


def from_r(r: float, n: int, controlled: int = 0) -> Sample:
    if abs(r) >= 1:
        raise InputError("r must lie between −1 and 1. At −1 or 1 one variable follows exactly from the other.")
    if (df := n - 2 - controlled) < 1:
        raise InputError(f"This correlation needs n of at least {controlled + 3}, and n is {n}.")
    meaning = f"the {'partial ' * bool(controlled)}correlation in the population"
    return Sample("Correlation", meaning, "r", r, [n], df, _p(r * math.sqrt(df / (1 - r * r)), df))


def from_scatter(summary: Summary) -> Sample:
    """Of the two outcomes, controlling for the covariates."""
    regression.check(summary, separate_slopes=False)
    (first, both), (_, second) = regression.fit(summary, separate_slopes=False).scatter.tolist()
    plain = from_r(both / math.sqrt(first) / math.sqrt(second), summary.n, len(summary.covariates))
    pair, controls = (listed([f"“{name}”" for name in names]) for names in (summary.outcomes, summary.covariates))
    meaning = f"the correlation of {pair}" + f", controlling for {controls}" * bool(controls)
    described = summary.excluded, descriptives(summary)
    return Sample(listed(summary.outcomes), meaning, "r", plain.value, plain.sizes, plain.df, plain.p, *described)
