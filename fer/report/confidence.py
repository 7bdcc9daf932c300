"""Reliability diagrams and expected calibration error."""

from collections.abc import Sequence

from fer.analysis.calibration import BINS, TEMPERATURES, Reliability
from fer.analysis.tempering import Tempering
from fer.report import charts
from fer.report.blocks import Cell, Section, Table, fixed, percentage
from fer.runs.groups import Group, Model
from fer.runs.summary import Spread


def calibration(group: Group, models: Sequence[Model]) -> Section:
    source = "validation" if group.has_validation else "the other folds"
    rows: list[dict[str, Cell]] = []
    figures = []
    for model in models:
        found = Tempering.of(model)
        rows.append(
            {
                "Model": model.name,
                "Error before %": _mean_error(found.before),
                "Error after %": _mean_error(found.after),
                "Temperature": fixed(found.temperature),
                "Fitted on": source if found.after else "nothing: it needs validation or a second fold",
            }
        )
        lines = {
            name: (100 * bins.confidence, 100 * bins.accuracy, 3 + 250 * bins.counts / bins.counts.sum())
            for name, seeds in (("before", found.before), ("after", found.after))
            for bins in seeds[:1]
        }
        figures.append(charts.reliability(f"Reliability of {model.name}", lines))
    caption = (
        f"The expected error is the mean gap between confidence and accuracy on test, over {BINS} equal "
        "bins, as a mean over the seeds. A temperature above 1 means that the model was too sure. It changes "
        f"no answer, and stops at {TEMPERATURES[1]:.0f}, where confidence says next to nothing. "
        "The diagrams are of the first seed, and a mark's area grows with its samples."
    )
    return Section("Calibration", [Table.of("Calibration", rows, caption), figures])


def _mean_error(seeds: Sequence[Reliability]) -> Cell:
    return percentage(Spread.of(bins.expected_error for bins in seeds).mean)
