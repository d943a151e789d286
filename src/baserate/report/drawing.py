"""The look that all figures share, and how they reach a screen or a file."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from baserate.errors import BaserateError, suggest
from baserate.files import check_figure_path, write_whole
from baserate.results import Result

# Okabe and Ito's colours, which survive colour blindness. Markers and dashes repeat the distinction for grey print.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
INK, GREY, PALE = "#222222", "#777777", "#DDDDDD"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a user's name stays a $
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals ask for embedded TrueType
    "savefig.dpi": 200,
    "svg.hashsalt": "baserate",  # the same figure gives the same file
}


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    size: tuple[float, float] = (4.5, 3.4)  # inches
    caption: str = ""


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE):
        yield


def panels_of(result: Result, kind: str | None = None) -> dict[str, Panel]:
    panels = import_module(f"baserate.report.figures.{result.FIGURES}").panels(result) if result.FIGURES else {}
    if not panels:
        raise BaserateError("This result has nothing to draw. Its tables are in .tables.")
    if kind is not None and kind not in panels:
        raise BaserateError(f"There is no figure '{kind}'. {suggest(kind, panels)}")
    return panels if kind is None else {kind: panels[kind]}


def plot(result: Result, kind: str | None, ax: Axes | None) -> Axes:
    panel = next(iter(panels_of(result, kind).values()))
    with styled():
        if ax is None:
            from matplotlib import pyplot  # only here, because it may open a window

            _, ax = pyplot.subplots(figsize=panel.size, layout="constrained")
        panel.draw(ax)
    return ax


def render(panels: list[Panel], format: str) -> bytes:
    """The panels side by side, as the content of a file."""
    widths, heights = zip(*(panel.size for panel in panels), strict=True)
    content = io.BytesIO()
    with styled():
        figure = Figure(figsize=(sum(widths), max(heights)), layout="constrained")
        for panel, ax in zip(
            panels, figure.subplots(1, len(panels), squeeze=False, width_ratios=widths)[0], strict=True
        ):
            panel.draw(ax)
        figure.savefig(content, format=format)
    return content.getvalue()


def save(result: Result, path: Path, kind: str | None) -> None:
    write_whole(path, render(list(panels_of(result, kind).values()), check_figure_path(path)))
