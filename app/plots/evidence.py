"""Posterior probabilities, and Bayes factors against the prior's width."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oddsmith.app import formatting
from oddsmith.app.plots import style
from oddsmith.app.result import Result
from oddsmith.engine.evidence.sensitivity import Sensitivity


def probabilities(result: Result) -> Figure:
    shown = [row for row in result.rows if row.prior_probability]
    figure, rows = style.figure(0.85 + 0.34 * len(shown)), np.arange(len(shown))
    axes = figure.subplots()
    axes.barh(rows, [row.probability for row in shown], height=0.55, color=style.COLOURS[0])
    axes.vlines([row.prior_probability for row in shown], rows - 0.4, rows + 0.4, color=style.COLOURS[1], linewidth=2)
    labels = [style.short(f"{row.name}: {row.text}" if row in result.hypotheses else row.name) for row in shown]
    axes.set_yticks(rows, labels)
    label = style.caption("Bars: posterior probability. Upright lines: prior probability")
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), xlabel=label)
    axes.grid(axis="x")
    return figure


def sensitivity(check: Sensitivity) -> Figure:
    figure = style.figure(3.2)
    axes = figure.subplots()
    widths = np.log2([variant.width for variant in check.widths])
    decades = np.array([variant.log_bf_u for variant in check.widths]) / math.log(10)
    handles = [axes.plot(widths, own, markersize=4, **style.series(index))[0] for index, own in enumerate(decades.T)]
    axes.axvline(0, color=style.MUTED, linewidth=0.8, linestyle="--")
    axes.set_xticks(range(-2, 3), ["× ¼", "× ½", "as used", "× 2", "× 4"])
    # A hopeless hypothesis must not flatten the lines of those that compete.
    bottom, top = max(min(decades.min(), 0), min(decades.max(), 0) - 6, -6 - decades.max()), max(decades.max(), 0)
    bayes_factor_axis(axes, bottom, top)
    axes.set(xlabel="The prior's width", ylabel="Bayes factor against\nthe unconstrained model")
    names = [style.short(name, 24) for name in check.names]
    style.legend(axes, handles, names)
    return figure


def rivalry(first: str, second: str) -> str:
    return f"Bayes factor for {style.short(first, 20)}\nagainst {style.short(second, 20)}"


def bayes_factor_axis(axes: Axes, bottom: float, top: float) -> None:
    """The values are logs to the base 10, since a Bayes factor can be beyond a float's range."""
    margin = 0.06 * max(top - bottom, 1)
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    axes.set_ylim(bottom - margin, top + margin)
    axes.set_yticks(*ticks(bottom - margin, top + margin))
    axes.grid(axis="y")


def ticks(bottom: float, top: float) -> tuple[list[float], list[str]]:
    """Round Bayes factors between two logs to the base 10."""
    digits = [1, 1.25, 1.5, 2, 3, 5, 8] if top - bottom < 0.8 else [1, 2, 5] if top - bottom < 3.5 else [1]
    if digits[1:] and max(-bottom, top) < 4:
        found = np.log10(np.outer(10.0 ** np.arange(-4, 4), digits).ravel())
    else:
        found = np.asarray(MaxNLocator(8, integer=True).tick_values(bottom, top))
    places = [place for place in found.tolist() if bottom <= place <= top]
    return places, [_tick(place) for place in places]


def _tick(decades: float) -> str:
    if abs(decades) < 4.1:
        return f"{10**decades:,.6g}"
    return formatting.from_log(decades * math.log(10)).removeprefix("1.00 × ")
