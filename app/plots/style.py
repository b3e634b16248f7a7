"""The look that all plots share."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

WIDTH = 7.2
INK, MUTED, RULE = "#1d2733", "#5b6775", "#d9dee4"
# Okabe and Ito's colours, which stay apart under colour blindness; markers back them up.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DIVERGING = LinearSegmentedColormap.from_list("rivals", [COLOURS[1], "#f7f7f7", COLOURS[0]])
MARKERS = "osD^vPX<>"

_SETTINGS: Any = {
    "text.parse_math": False,  # names are text, even with $ in them
    "svg.fonttype": "none",
    "svg.hashsalt": "oddsmith",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
}


def figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def short(text: str, most: int = 44) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def svg(make: Callable[[], Figure]) -> bytes:
    output = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        make().savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return output.getvalue()
