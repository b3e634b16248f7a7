"""Credible intervals of means, slopes and contrasts."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsmith.app import formatting
from oddsmith.app.plots import style
from oddsmith.app.plots.catalogue import MOST_ROWS
from oddsmith.app.result import Design, Result
from oddsmith.engine.arrays import Array
from oddsmith.engine.evidence.estimation import Estimate


def parameters(result: Result, points: Sequence[Array] = ()) -> Figure:
    """Means as the design groups them, each with its raw `points` behind it, and under them any slopes."""
    design, caption = result.design, f"with {formatting.percent(result.credible_level)} credible interval"
    count = len(design.outcomes) * math.prod(len(factor.levels) for factor in design.factors) if design else 0
    slopes = result.parameters[count:][:MOST_ROWS]
    has_means = design is not None and (design.factors or not design.covariates)
    heights = ([3.0] if has_means else []) + ([_height(slopes)] if slopes else [])
    figure = style.figure(sum(heights))
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    if design and has_means:
        _means(panels[0].subplots(), design, result.parameters[:count], caption, points)
    if slopes:
        axes = panels[-1].subplots()
        _forest(axes, slopes, f"{'Slope' if design else 'Estimate'} {caption}")
        axes.axvline(0, color=style.MUTED, linewidth=0.8, linestyle="--")
    return figure


def contrasts(result: Result) -> Figure:
    shown = result.contrasts[:MOST_ROWS]
    figure = style.figure(_height(shown))
    axes = figure.subplots()
    level = formatting.percent(result.credible_level)
    _forest(axes, shown, f"Estimate with {level} credible interval. Upright: the bound in a hypothesis")
    marks = [(bound, row) for row, contrast in enumerate(shown) for bound in contrast.bounds]
    rows = np.array([row for _, row in marks])
    axes.vlines([bound for bound, _ in marks], rows - 0.5, rows + 0.5, color=style.COLOURS[1], linewidth=1.2)
    return figure


def _height(estimates: Sequence[Estimate]) -> float:
    return 0.8 + 0.3 * len(estimates) + 0.3 * style.is_narrow()


def _forest(axes: Axes, estimates: Sequence[Estimate], label: str) -> None:
    rows = range(len(estimates))
    axes.hlines(rows, [each.lower for each in estimates], [each.upper for each in estimates], color=style.COLOURS[0])
    axes.plot([each.estimate for each in estimates], rows, linestyle="", **style.series(0))
    axes.set_yticks(rows, [style.short(each.name) for each in estimates])
    axes.set(ylim=(len(estimates) - 0.5, -0.5), xlabel=style.caption(label))
    axes.grid(axis="x")


def _means(axes: Axes, design: Design, estimates: Sequence[Estimate], caption: str, points: Sequence[Array]) -> None:
    """Repeated measures, or else the last factor, go along the axis. The other factors make the lines."""
    dimensions = [(factor.name, factor.levels) for factor in design.factors + design.within]
    if not design.within and (len(design.outcomes) > 1 or not dimensions):
        dimensions.append(("", design.outcomes))
    *others, (name, ticks) = dimensions
    lines = [", ".join(levels) for levels in product(*(levels for _, levels in others))]
    handles = []
    for line in range(len(lines)):
        own = estimates[line * len(ticks) : (line + 1) * len(ticks)]
        places = np.arange(len(ticks)) + (line - (len(lines) - 1) / 2) * min(0.09, 0.6 / len(lines))
        look = style.series(line)
        for place, values in zip(places, points[line * len(ticks) :], strict=False):
            jitter = np.random.default_rng(line).uniform(-1, 1, len(values)) * (0.12 if len(lines) == 1 else 0.03)
            axes.plot(place + jitter, values, ".", color=look["color"], alpha=0.3, markeredgewidth=0, zorder=1)
        axes.vlines(places, [each.lower for each in own], [each.upper for each in own], color=look["color"])
        handles += axes.plot(places, [each.estimate for each in own], linewidth=0.8 * bool(others), **look)
    crowded = len(ticks) * max(len(style.short(tick, 24)) + 2 for tick in ticks) > (40 if style.is_narrow() else 80)
    labels = [style.short(tick, 24) for tick in ticks]
    axes.set_xticks(range(len(ticks)), labels, rotation=40 * crowded, ha="right" if crowded else "center")
    what = ("Adjusted mean" if design.covariates else "Mean") + (f" {design.outcomes[0]}" * (len(design.outcomes) == 1))
    axes.set(xlim=(-0.5, len(ticks) - 0.5), xlabel=style.short(name), ylabel=f"{style.short(what, 36)}\n{caption}")
    axes.grid(axis="y")
    if others:
        title = style.short(", ".join(name for name, _ in others), 24)
        style.legend(axes, handles, [style.short(line, 24) for line in lines], title)
