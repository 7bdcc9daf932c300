"""Plots each face's expressions over time."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from fer.files import replacing
from fer.inference.colours import colours_of
from fer.inference.timeline import Timeline

MAX_FACES = 12


def write_plot(path: Path, timeline: Timeline, classes: Sequence[str]) -> None:
    tracks = timeline.tracks
    shown = sorted(sorted(tracks, key=lambda number: -tracks[number].frames)[:MAX_FACES])
    figure = Figure(figsize=(10, 1 + 1.9 * max(len(shown), 1)), layout="constrained")
    panels = figure.subplots(max(len(shown), 1), sharex=True, squeeze=False)[:, 0]
    for panel, number in zip(panels, shown, strict=False):
        lines = panel.plot(*tracks[number].curves(), marker=".", markersize=2, linewidth=1.8)
        for line, colour in zip(lines, colours_of(classes).values(), strict=True):
            line.set_color(colour)
        panel.set_title(f"Face {number}", loc="left")
        panel.grid(alpha=0.3)
    for panel in panels:
        panel.set(ylabel="Probability", ylim=(-0.02, 1.02), xlim=(0, timeline.seconds or 1))
    panels[-1].set_xlabel("Seconds")
    if shown:
        names = [name.replace("$", r"\$") for name in classes]  # or matplotlib reads them as mathematics
        figure.legend(lines, names, loc="outside lower center", ncols=min(len(names), 8), frameon=False)
    else:
        figure.suptitle("No face was found")
    if len(tracks) > len(shown):
        figure.suptitle(f"The {len(shown)} faces seen longest, of {len(tracks)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=120)
