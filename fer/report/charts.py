"""The report's charts. Each is small, so that they stand side by side on a laptop and stack on a phone."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence

import matplotlib
from matplotlib import figure
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from fer.report.blocks import Figure

COLOURS = ("#0b62a4", "#d55e00", "#00875f", "#b0558c", "#8a6d00", "#56b4e9", "#333333")
STYLE = {
    "svg.fonttype": "none",  # text stays text, in any script
    "svg.hashsalt": "ferlab",
    "text.parse_math": False,  # a name may hold dollar signs
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
}
type Points = tuple[ArrayLike, ArrayLike]


def _chart(title: str, x: str, y: str, draw: Callable[[Axes], None], height: float = 2.9) -> Figure:
    # The browser draws the text, so a letter that matplotlib's font lacks does no harm.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        # Fixed margins, because a layout engine draws everything twice.
        axes = figure.Figure((3.8, height)).add_axes((0.2, 0.5 / height, 0.76, 1 - 0.58 / height))
        axes.set(xlabel=x, ylabel=y)
        axes.locator_params(nbins=5)
        draw(axes)
        content = io.BytesIO()
        axes.figure.savefig(content, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return Figure(title, content.getvalue())


def intervals(title: str, rows: Mapping[str, tuple[float, float, float]]) -> Figure:
    """Each row is a name, with an interval's start, its estimate and its end."""

    def draw(axes: Axes) -> None:
        axes.set_position((0.04, axes.get_position().y0, 0.92, axes.get_position().height))
        for row, (name, (low, middle, high)) in enumerate(rows.items()):
            axes.plot([low, middle, high], [row] * 3, "o-", markevery=[1], color=COLOURS[0])
            axes.text(0, row - 0.22, textwrap.fill(name, 52), transform=axes.get_yaxis_transform(), size=8.5)
        axes.set(yticks=[], ylim=(len(rows) - 0.5, -0.8))
        axes.spines["left"].set_visible(False)

    return _chart(title, "Test accuracy, %", "", draw, height=0.8 + 0.42 * len(rows))


def curves(title: str, x: str, y: str, lines: Mapping[str, Points]) -> Figure:
    def draw(axes: Axes) -> None:
        for name, points in lines.items():
            axes.plot(*points, ".-", label=name, markersize=4)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend()

    return _chart(title, x, y, draw, height=2.5)


def reliability(title: str, lines: Mapping[str, tuple[ArrayLike, ArrayLike, ArrayLike]]) -> Figure:
    """Each line is confidence, accuracy and the area of each mark."""

    def draw(axes: Axes) -> None:
        axes.plot([0, 100], [0, 100], ":", color="grey")
        for colour, (name, (x, y, areas)) in zip(COLOURS, lines.items(), strict=False):
            axes.plot(x, y, color=colour, linewidth=1, label=name)
            axes.scatter(x, y, areas, color=colour)
        axes.legend(loc="upper left")

    return _chart(title, "Confidence, %", "Accuracy, %", draw)


def scatter(title: str, x: str, y: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> Figure:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color="grey", linestyle=":")
        for name, points in series.items():
            axes.plot(*zip(*points, strict=True), "o", label=name, markersize=5, alpha=0.8)
        axes.legend(fontsize=8, frameon=True)  # or its marks would pass for data

    return _chart(title, x, y, draw)
