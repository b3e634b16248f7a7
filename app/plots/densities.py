"""Each parameter's posterior density, with its mean and credible interval."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from oddsmith.app import formatting
from oddsmith.app.building import build_model
from oddsmith.app.plots import style
from oddsmith.app.plots.catalogue import MOST_PANELS
from oddsmith.app.result import Record
from oddsmith.engine.evidence.findings import prior_centre
from oddsmith.engine.hypotheses.reading import read


def densities(record: Record) -> Figure:
    model, shown = build_model(record.spec, record.prepared), record.result.parameters[:MOST_PANELS]
    centre = prior_centre(model, read(record.spec.hypotheses, model.vocabulary))
    posterior = model.distributions(centre, record.spec.prior_width)[1]
    marginals = posterior.marginals(np.eye(len(model.vocabulary))[: len(shown)])
    tail = min(0.002, (1 - record.result.credible_level) / 4)
    lower, upper = np.array([(each.lower, each.upper) for each in shown]).T
    ends = marginals.quantile(tail), lower, upper, marginals.quantile(1 - tail)
    values = np.concatenate([np.linspace(start, end, 40) for start, end in pairwise(ends)])
    heights = np.array([marginals.density(row) for row in values])
    columns = len(shown) if len(shown) < 4 else 2 if len(shown) == 4 else 3
    columns = min(columns, 2) if style.is_narrow() else columns
    rows = math.ceil(len(shown) / columns)
    figure = style.figure(1.65 * rows)
    figure.set_layout_engine("none")  # fixed margins: fitting many panels would take most of the time
    margins = {"left": 0.03, "right": 0.97, "bottom": 0.16 / rows, "top": 1 - 0.27 / rows, "hspace": 0.85}
    grid = figure.add_gridspec(rows, columns, **margins)
    rounding = formatting.Rounding(record.result.parameters)
    for index, estimate in enumerate(shown):
        axes, x, y = figure.add_subplot(grid[index]), values[:, index], heights[:, index]
        axes.plot(x, y, color=style.COLOURS[0], linewidth=1.2)
        axes.fill_between(x[40:80], y[40:80], color=style.COLOURS[0], alpha=0.18, linewidth=0)
        axes.vlines(estimate.estimate, 0, np.interp(estimate.estimate, x, y), color=style.COLOURS[0], linewidth=1)
        title = f"{style.short(estimate.name, 30)}\n{rounding.point(estimate)} {rounding.interval(estimate)}"
        axes.set_title(title, y=1)
        axes.set_ylim(bottom=0)
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=4)
    return figure
