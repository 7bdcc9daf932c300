"""Tables of samples that a model answers against their label, with their pictures if there are any."""

import numpy as np

from fer.analysis.scores import SUSPECT_SHARE
from fer.evaluation.results import Comparison
from fer.report.blocks import Cell, Gallery, Section, Table, percentage
from fer.report.pictures import face, png
from fer.runs.predictions import Predictions


def disagreements(title: str, wrong: Predictions, pictures: np.ndarray | None, caption: str = "") -> Table:
    headings = ["Id", "Label", "Answer", "Confidence %"]
    rows: list[list[Cell]] = [
        [str(name), wrong.classes[label], wrong.classes[row.argmax()], percentage(row.max(), 1)]
        for name, label, row in zip(wrong.ids, wrong.labels, wrong.probabilities, strict=True)
    ]
    if pictures is None:
        return Table(title, headings, rows, caption, shown=30)
    captions = [f"{label}, called {answer} ({share}%)\nid {name}" for name, label, answer, share in rows]
    shown = [(png(face(image)), text) for image, text in zip(pictures, captions, strict=False)]
    return Gallery(title, headings, rows, caption, shown=len(shown), pictures=shown)


def suspects(comparison: Comparison, pictures: np.ndarray | None) -> Section:
    judge, _, found = comparison.suspects
    caption = (
        f"The held-out labels that {judge} doubts most, up to {SUSPECT_SHARE:.0%} of them. Look at each "
        "before you change it, and report no score on test labels that the model helped to change."
    )
    return Section(
        "Labels", [disagreements("Labels most likely wrong", found, pictures, caption)] if len(found) else []
    )
