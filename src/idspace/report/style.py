"""The look of every picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib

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
INK, FAINT = "#1f2933", "#d9dee4"
SETTINGS: Any = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "idspace",
    "text.parse_math": False,  # a name may hold dollar signs
    "font.size": 9.5,
    "text.color": INK,
    "axes.edgecolor": "#9aa5b1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.use_mathtext": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.7,
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(SETTINGS):
        yield


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": ["-", "--", ":"][index // len(COLOURS) % 3]}
