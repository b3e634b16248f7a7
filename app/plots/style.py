"""The look that all plots share."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from oddsmith.app.plots.catalogue import Format, Look

WIDTH, NARROW = 7.2, 4.0  # inches
INK, MUTED, RULE = "#1d2733", "#5b6775", "#d9dee4"
# Okabe and Ito's colours, which stay apart under colour blindness; markers back them up.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DIVERGING = LinearSegmentedColormap.from_list("rivals", [COLOURS[1], "#f7f7f7", COLOURS[0]])
MARKERS = "osD^vPX<>"

_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS")
_UNDATED: dict[Format, Any] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {}}
_SETTINGS: Any = {
    "text.parse_math": False,  # names are text, even with $ in them
    "svg.fonttype": "none",
    "svg.hashsalt": "oddsmith",
    "pdf.fonttype": 42,  # which journals accept, unlike the default
    "font.family": ["sans-serif", *(name for name in _OTHER_SCRIPTS if name in fontManager.get_font_names())],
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
_narrow = ContextVar("narrow", default=False)


def is_narrow() -> bool:
    return _narrow.get()


def figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(NARROW if is_narrow() else width, height), layout="constrained")


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def short(text: str, most: int = 44) -> str:
    most = min(most, 22) if is_narrow() else most
    return text if len(text) <= most else text[: most - 1] + "…"


def caption(text: str, letters: int = 32) -> str:
    return textwrap.fill(text, letters) if is_narrow() else text


def legend(axes: Axes, handles: Sequence[Artist], labels: Sequence[str], title: str | None = None) -> None:
    """Beside the axes, or above them where there is no room."""
    if is_narrow():
        columns = max(36 // (6 + max(map(len, labels))), 1)
        axes.legend(
            handles, labels, title=title, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, columnspacing=1
        )
        if whole := axes.get_figure(root=True):
            whole.set_figheight(whole.get_figheight() + 0.2 * (len(labels) // columns + 1))
    else:
        axes.legend(
            handles, labels, title=title, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + (len(labels) - 1) // 12
        )


def rendered(make: Callable[[], Figure], look: Look) -> bytes:
    output = io.BytesIO()
    _narrow.set(look.narrow)
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in an SVG the browser draws the text, with its fonts
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        made = make()
        if layout := made.get_layout_engine():  # here, as saving would draw all a second time for it
            layout.execute(made)
            made.set_layout_engine(None)
        made.savefig(output, format=look.form, dpi=300, metadata=_UNDATED[look.form])
    return output.getvalue()
