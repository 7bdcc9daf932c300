"""The report's figures. Each is as wide as a paper's column, so that its text is not shrunk in print."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import matplotlib
import numpy as np
from matplotlib import figure
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from fer.quiet import quiet_loggers
from fer.report.blocks import Figure

WIDTH = 3.2  # inches
COLOURS = ("#0b62a4", "#d55e00", "#00875f", "#b0558c", "#8a6d00", "#56b4e9", "#333333")
STYLE = {
    "svg.fonttype": "none",  # text stays text, in any script
    "svg.hashsalt": "ferlab",
    "pdf.fonttype": 42,  # publishers refuse matplotlib's usual Type 3
    "text.parse_math": False,  # a name may hold dollar signs
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=(["-", "--", "-."] * 3)[:7]),  # for print in grey
    "legend.frameon": False,
}
NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
MOST_NUMBERED = 12  # classes, past which a matrix's cells are too small for their numbers
type Points = tuple[ArrayLike, ArrayLike]


def _chart(
    title: str,
    draw: Callable[[Axes], None],
    height: float,
    left: float = 0.62,
    bottom: float = 0.42,
    top: float = 0.06,
) -> Figure:
    """Margins are fixed, in inches, because a layout engine draws everything twice."""
    # A browser draws the SVG's text, so a letter that matplotlib's font lacks does the page no harm.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"), quiet_loggers("fontTools"):  # type: ignore[arg-type]
        sheet = figure.Figure((WIDTH, height))
        axes = sheet.add_axes(
            (left / WIDTH, bottom / height, 1 - (left + 0.1) / WIDTH, 1 - (bottom + top) / height)
        )
        axes.locator_params(nbins=5)
        draw(axes)
        files = {}
        for suffix, metadata in NO_DATE.items():
            sheet.savefig(content := io.BytesIO(), format=suffix, metadata=metadata, transparent=True)
            files[suffix] = content.getvalue()
    return Figure(title, files)


def _short(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2 - 1) :]}"


def intervals(title: str, rows: Mapping[str, tuple[float, float, float]]) -> Figure:
    """Each row is a name, with an interval's start, its estimate and its end."""
    names = [textwrap.fill(name, 48) for name in rows]
    depths = np.cumsum([1.3 + 0.9 * len(name.splitlines()) for name in names])

    def draw(axes: Axes) -> None:
        for depth, name, span in zip(depths, names, rows.values(), strict=True):
            axes.plot(span, [depth] * 3, "o-", markevery=[1], markersize=4, color=COLOURS[0])
            axes.text(0, depth - 0.45, name, transform=axes.get_yaxis_transform(), va="bottom", size=7.5)
        axes.set(xlabel="Test accuracy, %", yticks=[], ylim=(depths[-1] + 0.8, 0))
        axes.spines["left"].set_visible(False)

    return _chart(title, draw, 0.6 + 0.14 * depths[-1], left=0.12)


def curves(title: str, x: str, y: str, lines: Mapping[str, Points]) -> Figure:
    def draw(axes: Axes) -> None:
        for name, points in lines.items():
            axes.plot(*points, marker=".", label=name, markersize=4)
        axes.set(xlabel=x, ylabel=y)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend()

    return _chart(title, draw, 2.1)


def reliability(title: str, lines: Mapping[str, tuple[ArrayLike, ArrayLike, ArrayLike]]) -> Figure:
    """Each line is confidence, accuracy and the area of each mark."""

    def draw(axes: Axes) -> None:
        axes.plot([0, 100], [0, 100], ":", color="grey")
        for name, (x, y, areas) in lines.items():
            (line,) = axes.plot(x, y, linewidth=1, label=name)
            axes.scatter(x, y, areas, color=line.get_color())
        axes.set(xlabel="Confidence, %", ylabel="Accuracy, %")
        axes.legend(loc="upper left")

    return _chart(title, draw, 2.4)


def scatter(title: str, x: str, y: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> Figure:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color="grey", linestyle=":")
        for marker, (name, points) in zip("os^Dv<>", series.items(), strict=False):
            axes.plot(*zip(*points, strict=True), marker, linestyle="", label=name, markersize=4, alpha=0.8)
        axes.set(xlabel=x, ylabel=y)
        axes.legend(fontsize=7, frameon=True)  # or its marks would pass for data

    return _chart(title, draw, 2.4)


def confusion(
    title: str, classes: Sequence[str], percents: np.ndarray, caption: str, in_paper: bool
) -> Figure:
    names, middles = [_short(name, 14) for name in classes], np.arange(len(classes)) + 0.5
    room, size = 0.07 * max(map(len, names)), min(8, 130 / len(classes))

    def draw(axes: Axes) -> None:
        axes.pcolormesh(percents, cmap="Blues", vmin=0, vmax=100, edgecolor="white", linewidth=0.3)
        axes.set_xticks(middles, names, rotation=45, ha="right", rotation_mode="anchor", size=size)
        axes.set_yticks(middles, names, size=size)
        axes.set(xlabel="Answer", ylabel="True class", ylim=(len(names), 0), frame_on=False)
        axes.tick_params(length=0)
        for (row, column), percent in np.ndenumerate(percents) if len(names) <= MOST_NUMBERED else ():
            colour = "white" if percent > 60 else "black"
            axes.text(
                column + 0.5, row + 0.5, f"{percent:.0f}", ha="center", va="center_baseline", color=colour
            )

    left, bottom = room + 0.3, 0.71 * room + 0.33
    return replace(
        _chart(title, draw, 0.85 * (WIDTH - left) + bottom, left, bottom), caption=caption, in_paper=in_paper
    )


def tiles(
    title: str, labels: Sequence[str], rows: Sequence[tuple[str, Sequence[np.ndarray]]], caption: str
) -> Figure:
    """Rows of square pictures, each under its name. The labels stand over the first."""
    columns, names = max(len(labels), 5), [textwrap.fill(name, 54) for name, _ in rows]
    side = (WIDTH - 0.2) / columns
    bottoms = np.cumsum([side + 0.05 + 0.115 * (name.count("\n") + 1) for name in names])

    def draw(axes: Axes) -> None:
        for bottom, name, (_, pictures) in zip(bottoms, names, rows, strict=True):
            axes.imshow(
                np.hstack(pictures),
                extent=(0, side * len(pictures), bottom, bottom - side),
                interpolation="none",
            )
            axes.text(0, bottom - side - 0.01, name, va="bottom", size=7)
        for column, label in enumerate(labels):
            axes.text(
                (column + 0.5) * side,
                bottoms[0] - side - 0.01,
                _short(label, 8),
                ha="center",
                va="bottom",
                size=6.5,
            )
        axes.set(xlim=(0, side * columns), ylim=(bottoms[-1], 0))
        axes.axis("off")

    drawn = _chart(title, draw, bottoms[-1] + 0.08, left=0.1, bottom=0.08, top=0)
    return replace(drawn, caption=caption, photo=True, in_paper=True)
