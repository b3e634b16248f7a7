"""The prior of a t test or correlation, alone and with its posterior."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsmith.app import building, formatting
from oddsmith.app.plots import style
from oddsmith.app.plots.catalogue import spikes
from oddsmith.app.result import Record
from oddsmith.engine.arrays import Array
from oddsmith.engine.hypotheses.centre import centre
from oddsmith.engine.models.priors import EffectPrior
from oddsmith.engine.probability.line import Line, LinePosterior
from oddsmith.engine.probability.region import Region

_LABELS = {"delta": "Effect size (delta)", "rho": "Correlation (rho)"}
_EDGE = 0.995  # a prior wider than flat has no bound at a correlation of 1


def _lines(record: Record) -> tuple[Line, LinePosterior, float, float]:
    """With the ends of the stretch that shows the prior and its spikes."""
    model = building.build_single(record.spec, record.prepared.samples[0])
    ends = [-_EDGE, _EDGE]
    if isinstance(own := model.prior, EffectPrior):
        middle, reach = float(own.location), 4 * float(own.scale)
        ends = [
            middle - reach,
            middle + reach,
            *(place + side * reach / 8 for _, place, _ in spikes(record) for side in (-1, 1)),
        ]
    return *model.distributions(centre([Region.everything(1)])), min(ends), max(ends)


def _density(line: Line, values: Array) -> Array:
    return np.exp(line.log_densities(np.ones((1, 1)), values))


def _bare(axes: Axes, record: Record) -> None:
    axes.set_xlabel(_LABELS[record.result.parameters[0].name])
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)


def prior(record: Record) -> Figure:
    """A point hypothesis stands on it as a tower on a hill."""
    before, _, lower, upper = _lines(record)
    figure, values = style.figure(1.55, 4.2), np.linspace(lower, upper, 401)
    axes, heights = figure.subplots(), _density(before, values)
    heights /= heights.max()
    axes.plot(values, heights, color=style.COLOURS[1], linewidth=1.2)
    axes.fill_between(values, heights, color=style.COLOURS[1], alpha=0.15, linewidth=0)
    for name, place, probability in (towers := spikes(record)):
        axes.plot([place, place], [0, 1.6], color=style.INK, linewidth=2, marker="^", markevery=[1], markersize=5)
        label = f"{style.short(name, 14)}: {formatting.prior_probability(probability)}" if probability else name
        axes.annotate(label, (place, 1.6), xytext=(6, 0), textcoords="offset points", va="center")
    axes.set(xlim=(lower, upper), ylim=(0, 1.8 if towers else 1.1))
    _bare(axes, record)
    return figure


def posterior(record: Record) -> Figure:
    result, (before, after, lower, upper) = record.result, _lines(record)
    assert result.test
    estimate, marginal = result.parameters[0], after.marginals(np.ones((1, 1)))
    tail = min(0.001, (1 - result.credible_level) / 4)
    first, last = (float(marginal.quantile(share)[0]) for share in (tail, 1 - tail))
    # A posterior that is narrow and near 0 would be a bare line on the prior's scale.
    reach = 4 * (last - first)
    lower, upper = min(max(lower, min(first, 0) - reach), first), max(min(upper, max(last, 0) + reach), last)
    inside = np.linspace(estimate.lower, estimate.upper, 120)
    values = np.sort(np.concatenate([np.linspace(lower, upper, 300), np.linspace(first, last, 200)]))
    figure, rounding = style.figure(2.9), formatting.Rounding(result.parameters)
    axes, heights, hill = figure.subplots(), _density(after, values), _density(before, values)
    axes.plot(values, hill, color=style.COLOURS[1], linewidth=1.2, linestyle="--", label="Prior")
    axes.plot(values, heights, color=style.COLOURS[0], linewidth=1.4, label="Posterior")
    interval = f"{formatting.percent(result.credible_level)} interval\n{rounding.interval(estimate)}"
    axes.fill_between(inside, _density(after, inside), color=style.COLOURS[0], alpha=0.18, linewidth=0, label=interval)
    axes.axvline(0, color=style.MUTED, linewidth=0.8)
    positive = formatting.probability(result.test.probability_positive)
    title = f"Mean {rounding.point(estimate)}. Given an effect, the probability that it is positive is {positive}"
    figure.suptitle(style.caption(title, 48), x=0.01, ha="left", fontsize=9)
    axes.set(xlim=(lower, upper), ylim=(0, 1.08 * max(heights.max(), min(hill.max(), 3 * heights.max()))))
    style.legend(axes, *axes.get_legend_handles_labels())
    _bare(axes, record)
    return figure
