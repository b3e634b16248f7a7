"""The leading Bayes factor of a t test or correlation: against the prior's settings, and as the rows come in."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsmith.app import building, formatting
from oddsmith.app.plots import evidence, style
from oddsmith.app.result import Record
from oddsmith.app.single import Trajectory
from oddsmith.app.verdict import verdict
from oddsmith.engine.evidence.curves import Curve
from oddsmith.engine.models.priors import EffectPrior


def _line(figure: Figure, rivals: Curve | Trajectory, places: list[float] | list[int], logs: list[float]) -> Axes:
    axes, decades = figure.subplots(), np.array(logs) / math.log(10)
    axes.plot(places, decades, color=style.COLOURS[0], linewidth=1.4)
    evidence.bayes_factor_axis(axes, min(decades.min(), 0), max(decades.max(), 0))
    axes.set_ylabel(evidence.rivalry(rivals.first, rivals.second))
    return axes


def _mark(axes: Axes, x: float, y: float, label: str) -> None:
    axes.plot(x, y, "o", color=style.INK, markeredgecolor="white", markersize=7, label=label, clip_on=False)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, handletextpad=0)


def robustness(record: Record, curve: Curve) -> Figure:
    figure, own = style.figure(3.0), verdict(record.result).log_bf
    prior = building.build_single(record.spec, record.prepared.samples[0]).prior
    axes = _line(figure, curve, curve.scales, curve.log_bf[0])
    _mark(axes, float(prior.scale), own / math.log(10), f"As analysed: {formatting.from_log(own)}")
    axes.set(xlim=(0, curve.scales[-1]), xlabel=f"The prior's {'scale' if isinstance(prior, EffectPrior) else 'width'}")
    return figure


def chart(record: Record, curve: Curve) -> Figure:
    """Blue favours the first entry and orange the second."""
    prior = building.build_single(record.spec, record.prepared.samples[0]).prior
    assert isinstance(prior, EffectPrior)
    figure, decades = style.figure(3.6), np.array(curve.log_bf).T / math.log(10)
    # The far corners of a thin-tailed prior must not take all the colours.
    middle = float(np.median(decades))
    reach = max(3.0, abs(middle))
    decades = decades.clip(middle - reach, middle + reach)
    bottom, top = decades.min() - 0.02, decades.max() + 0.02
    levels, labels = evidence.ticks(bottom, top)
    axes, limit = figure.subplots(), 1.5 * max(-bottom, top, 0.5)
    bands = sorted({bottom, *levels, top})
    filled = axes.contourf(curve.locations, curve.scales, decades, bands, cmap=style.DIVERGING, vmin=-limit, vmax=limit)
    if levels:
        axes.contour(curve.locations, curve.scales, decades, levels, colors="white", linewidths=0.6, linestyles="solid")
    figure.colorbar(filled, label=evidence.rivalry(curve.first, curve.second)).set_ticks(levels, labels=labels)
    _mark(axes, float(prior.location), float(prior.scale), "As analysed")
    axes.set(xlabel="The prior's location", ylabel="The prior's scale")
    return figure


def trajectory(course: Trajectory) -> Figure:
    figure = style.figure(3.0)
    axes = _line(figure, course, course.n, course.log_bf)
    _mark(axes, course.n[-1], course.log_bf[-1] / math.log(10), f"All cases: {formatting.from_log(course.log_bf[-1])}")
    axes.set_xlabel("Cases so far, in the order of the file")
    axes.locator_params(axis="x", integer=True)
    return figure
