"""The look of every picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib

# Curves take these colours in turn. Once they run out, they are used again with the next line style.
COLOURS = [
    "#1f6feb",
    "#e8590c",
    "#2b8a3e",
    "#c2255c",
    "#7048e8",
    "#0c8599",
    "#b08900",
    "#495057",
    "#a9673a",
    "#74b816",
]
LINE_STYLES = ["-", "--", ":"]

TEXT_COLOUR = "#1f2933"
AXIS_COLOUR = "#9aa5b1"
GRID_COLOUR = "#d9dee4"

# Matplotlib's rcParams. Sizes and widths are in points.
SETTINGS: Any = {
    "svg.fonttype": "none",  # Text is written as text and not as outlines, so it can be searched.
    "svg.hashsalt": "idspace",  # Elements get the same ids in every run.
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.size": 9.5,
    "text.color": TEXT_COLOUR,
    "axes.edgecolor": AXIS_COLOUR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.use_mathtext": False,
    "grid.color": GRID_COLOUR,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.7,
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply `SETTINGS` to what is drawn within the block, and restore the user's own afterwards."""
    with matplotlib.rc_context(SETTINGS):
        yield


def line_style(index: int) -> dict[str, Any]:
    """Choose the look of one curve among several.

    Parameters
    ----------
    index : int
        The curve's place, from 0.

    Returns
    -------
    dict
        Its colour and line style, as keyword arguments for `Axes.plot`.
    """
    rounds, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": LINE_STYLES[rounds % len(LINE_STYLES)]}
