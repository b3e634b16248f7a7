"""Plots of combined studies, what-if curves and plans."""

import math
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from oddsmith.app import formatting
from oddsmith.app.plots import evidence, style
from oddsmith.app.result import Record, Result
from oddsmith.app.series.kinds import Planning
from oddsmith.app.verdict import verdict
from oddsmith.engine.evidence.supposing import WhatIf

_MOST_PANELS = 3
_WAYS = {"independent": "Product of the studies", "common": "One common effect"}
_VARIED = {
    "n": "Total sample size",
    "differences": "Differences, times the observed",
    "variance": "Variance, times the observed",
}


def forest(result: Result) -> Figure:
    """A panel for each of the contrasts that most studies have."""
    assert result.studies
    rows = [(study.label, study.contrasts) for study in result.studies.studies]
    rows += [("Common effect", result.studies.common)] * bool(result.studies.common)
    names = [
        name
        for name, _ in Counter(each.name for _, own in rows for each in own).most_common(
            1 if style.is_narrow() else _MOST_PANELS
        )
    ]
    figure = style.figure(1.1 + 0.27 * len(rows))
    for axes, name in zip(figure.subplots(1, len(names), sharey=True, squeeze=False)[0], names, strict=True):
        for place, (_, own) in enumerate(rows):
            for each in (each for each in own if each.name == name):
                look = style.series(2 if place == len(result.studies.studies) else 0)
                axes.hlines(place, each.lower, each.upper, color=look["color"])
                axes.plot(each.estimate, place, **look)
        axes.axvline(0, color=style.MUTED, linewidth=0.8, linestyle="--")
        axes.set_yticks(range(len(rows)), [style.short(label, 28) for label, _ in rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), title=style.short(name, 28))
        axes.grid(axis="x")
    figure.supxlabel(f"Estimate with {formatting.percent(result.credible_level)} credible interval", fontsize=9)
    return figure


def cumulative(result: Result) -> Figure:
    assert result.studies
    found, figure = verdict(result), style.figure(3.2)
    first, second = (result.studies.names.index(row.name) for row in (found.best, found.rival))
    axes, drawn = figure.subplots(), [0.0]
    for index, (way, course) in enumerate(result.studies.courses.items()):
        decades = [(row[first] - row[second]) / math.log(10) for row in course.cumulative]
        axes.plot(range(1, len(decades) + 1), decades, label=_WAYS[way], markersize=4, **style.series(index))
        drawn += decades
    evidence.bayes_factor_axis(axes, min(drawn), max(drawn))
    axes.set(xlabel="Studies so far", ylabel=evidence.rivalry(found.best.name, found.rival.name))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=1 if style.is_narrow() else 2)
    return figure


def _round_sizes(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(
        LogLocator(subs=[1, 2, 5] if math.log10(axes.get_xlim()[1] / axes.get_xlim()[0]) < 3 else [1])
    )
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def what_if(found: WhatIf) -> Figure:
    """Against the unconstrained model a Bayes factor has a ceiling, so that against the complement stands beside it."""
    panels = {"the unconstrained model": found.log_bf_u}
    if found.log_bf_c != found.log_bf_u:
        panels["its complement"] = found.log_bf_c
    rows, actual = len(panels) if style.is_narrow() else 1, found.values.index(found.actual)
    figure = style.figure(0.4 + 2.6 * rows)
    grid = figure.subplots(rows, len(panels) // rows, squeeze=False).flat
    for axes, (rival, logs) in zip(grid, panels.items(), strict=True):
        decades = np.array(logs) / math.log(10)
        lines = [
            axes.plot(found.values, own, markevery=[actual], markersize=6, **style.series(index))[0]
            for index, own in enumerate(decades.T)
        ]
        reach = max(6.0, 1.5 * float(np.abs(decades[actual]).max()))
        evidence.bayes_factor_axis(axes, max(min(decades.min(), 0), -reach), min(max(decades.max(), 0), reach))
        axes.axvline(found.actual, color=style.MUTED, linewidth=0.8, linestyle="--")
        axes.set(title=f"Against {rival}", ylabel="Bayes factor", xlabel=_VARIED[found.vary])
        if found.vary != "differences":
            _round_sizes(axes)
    names = [style.short(name, 16) for name in found.names]
    figure.legend(lines, names, loc="outside upper center", ncols=min(len(names), 2 if style.is_narrow() else 6))
    return figure


def chances(record: Record) -> Figure:
    plan, given, figure = record.result.plan, record.spec.model, style.figure(3.0)
    assert plan and isinstance(given, Planning)
    axes, sizes, wanted = figure.subplots(), [each.n for each in plan.outlooks], formatting.plain(given.evidence)
    for index, (name, side) in enumerate([("reached", plan.first), ("misleading", plan.second)]):
        values, errors = (np.array([getattr(each, key) for each in plan.outlooks]) for key in (name, f"{name}_error"))
        label = f"At least {wanted} for {style.short(side, 20)}"
        axes.errorbar(sizes, values, 2 * errors, label=label, markersize=4, clip_on=False, **style.series(index))
    axes.axhline(given.chance, color=style.MUTED, linewidth=0.8, linestyle="--")
    if plan.sufficient:
        axes.axvline(plan.sufficient, color=style.MUTED, linewidth=0.8, linestyle="--")
    axes.set(ylim=(0, 1), xlabel=_cases(plan.groups), ylabel="Chance of that Bayes factor")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _round_sizes(axes)
    axes.grid(axis="y")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=1 if style.is_narrow() else 2)
    return figure


def outlooks(record: Record) -> Figure:
    plan, figure = record.result.plan, style.figure(3.0)
    assert plan
    axes, sizes = figure.subplots(), [each.n for each in plan.outlooks]
    lowest, low, middle, high, highest = np.array([each.log_bf for each in plan.outlooks]).T / math.log(10)
    axes.vlines(sizes, lowest, highest, color=style.COLOURS[0], linewidth=1, label="90% of studies")
    axes.vlines(sizes, low, high, color=style.COLOURS[0], linewidth=5, alpha=0.45, label="50%")
    axes.plot(sizes, middle, label="Median", markersize=4, linewidth=0.8, **style.series(0))
    evidence.bayes_factor_axis(axes, min(lowest.min(), 0), max(highest.max(), 0))
    axes.set(xlabel=_cases(plan.groups), ylabel=evidence.rivalry(plan.first, plan.second))
    _round_sizes(axes)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2 if style.is_narrow() else 3)
    return figure


def _cases(groups: int) -> str:
    return "Cases in each group" if groups > 1 else "Cases"
