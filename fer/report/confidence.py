"""Reliability diagrams and expected calibration error."""

from collections.abc import Sequence

from fer.analysis.calibration import BINS
from fer.analysis.tempering import Tempering
from fer.report import charts
from fer.report.blocks import Cell, Section, Table, fixed, percentage
from fer.runs.groups import Group, Model


def calibration(group: Group, models: Sequence[Model]) -> Section:
    source = "validation" if group.has_validation else "the other folds"
    rows: list[dict[str, Cell]] = []
    figures = []
    for model in models:
        found = Tempering.of(model)
        rows.append(
            {
                "Model": model.name,
                "Error before %": percentage(found.before.expected_error),
                "Error after %": percentage(found.after.expected_error) if found.after else None,
                "Temperature": fixed(found.temperature),
                "Fitted on": source if found.after else "nothing: it needs validation or a second fold",
            }
        )
        lines = {
            name: (100 * bins.confidence, 100 * bins.accuracy, 3 + 250 * bins.counts / bins.counts.sum())
            for name, bins in (("before", found.before), ("after", found.after))
            if bins
        }
        figures.append(charts.reliability(f"Reliability of {model.name}", lines))
    caption = (
        f"The expected error is the mean gap between confidence and accuracy on test, over {BINS} equal "
        "bins. A temperature above 1 means that the model was too sure. It changes no answer. "
        "In the diagrams, a mark's area grows with its samples."
    )
    return Section("Calibration", [Table.of("Calibration", rows, caption), figures])
