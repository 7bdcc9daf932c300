"""The sections with figures, which only a full report has."""

from fer.analysis.audit import Audit
from fer.analysis.calibration import BINS, TEMPERATURES
from fer.data.copies import NEAR
from fer.ensemble.average import MOST_SUBSET_MEMBERS
from fer.evaluation.details import Details
from fer.evaluation.ensembling import EnsembleSurvey
from fer.evaluation.results import Comparison
from fer.report import charts
from fer.report.blocks import Block, Cell, Figure, Gallery, Matrix, Section, Table, fixed, percentage
from fer.report.ensembles import fitted_on, gains_table, scores_table, weights_table
from fer.report.heat_maps import heat_maps
from fer.report.suspects import disagreements


def sections(comparison: Comparison, details: Details) -> list[Section]:
    found = [_errors(comparison, details), _curves(comparison, details), _calibration(comparison, details)]
    found += [heat_maps(details.heat_maps)] if details.heat_maps else []
    return found + ([_audit(details.audit, comparison)] if details.audit else [])


def intervals(comparison: Comparison, details: Details) -> Figure:
    standings = [one for one in comparison.standings if one.model.name in details.errors]
    spans = {s.model.name: (100 * s.interval[0], 100 * s.accuracy, 100 * s.interval[1]) for s in standings}
    return charts.intervals("Accuracy with its 95% interval", spans)


def _errors(comparison: Comparison, details: Details) -> Section:
    classes = comparison.group.runs[0].predictions.classes
    recalls = [[name, *(percentage(one, 1) for one in own.recalls)] for name, own in details.errors.items()]
    matrices: list[Matrix] = []
    seeded = any(model.by_seed()[1:] for model in comparison.group.models)
    for name, own in details.errors.items():
        shares = own.confusion / own.confusion.sum(axis=1, keepdims=True).clip(1)
        rows = [[one, *row] for one, row in zip(classes, own.confusion.tolist(), strict=True)]
        title = f"Confusion of {name}"
        caption = f"In percent of each true class{', for the first seed' * seeded}."
        figure = charts.confusion(title, classes, 100 * shares, caption, in_paper=not matrices)
        matrices.append(
            Matrix(
                title, ["True class", *classes], rows, shown=len(rows), shares=shares.tolist(), figure=figure
            )
        )
    lead = "In the matrices, rows are true classes and columns are answers."
    lead += " The matrices and mistakes are of each model's first seed." * seeded
    if (models := len(comparison.standings)) > len(matrices):
        lead += (
            f" From here on, the report covers the first {len(matrices)} of {models} models: report.models= "
            "says how many."
        )
    mistakes = [
        disagreements(f"Most confident mistakes of {name}", own.mistakes, own.pictures)
        for name, own in details.errors.items()
        if len(own.mistakes)
    ]
    galleries = [one for one in mistakes if isinstance(one, Gallery)]
    recall = Table("Recall by class", ["Model", *classes], recalls, "In percent.", in_paper=True)
    return Section(
        "Errors", [recall, lead, matrices, *galleries, [one for one in mistakes if one not in galleries]]
    )


def _curves(comparison: Comparison, details: Details) -> Section:
    figures, notes = [], []
    for name, history in details.histories.items():
        if len(history) < 2:
            notes.append(f"{name} was fitted in one step or one epoch, so it has no curves.")
            continue
        for measure, label, scale in (("loss", "Loss", 1), ("accuracy", "Accuracy, %", 100)):
            # Validation may skip epochs.
            points = {
                s: history[key].dropna()
                for s in ("train", "val", "test")
                if (key := f"{s}_{measure}") in history
            }
            lines = {split: (values.index, scale * values) for split, values in points.items()}
            figures.append(charts.curves(f"{measure.title()} of {name}", "Epoch", label, lines))
    lead = (
        "Each curve is the mean of a model's runs. Training figures are taken with augmentation and "
        "dropout on. "
        "Held-out ones use a single view, so they can end below a ranking that averages flips and crops."
    )
    if not comparison.group.has_validation and comparison.group.folds != [None]:
        lead += " A test fold's curve is only shown: cross-validation reports the last epoch."
    return Section("Curves", [lead, figures, *notes] if figures else [])


def _calibration(comparison: Comparison, details: Details) -> Section:
    if not details.temperings:
        return Section("Calibration", [])
    rows: list[dict[str, Cell]] = []
    figures = []
    for name, found in details.temperings.items():
        errors = {f"Error {stage} %": percentage(error) for stage, error in found.errors.items()}
        rows.append({"Model": name, **errors, "Temperature": fixed(found.temperature)})
        lines = {
            stage: (100 * bins.confidence, 100 * bins.accuracy, 2 + 200 * bins.counts / bins.counts.sum())
            for stage, bins in found.diagrams.items()
        }
        figures.append(charts.reliability(f"Reliability of {name}", lines))
    caption = f"The error is the mean gap between confidence and accuracy on test, over {BINS} equal bins. "
    if rows[0]["Temperature"] is None:
        caption += "There are no validation samples to fit a temperature on."
    else:
        caption += (
            "A temperature above 1 means that the model was too sure. It changes no answer, and stops at "
            f"{TEMPERATURES[1]:.0f}, where confidence says next to nothing. It is fitted "
            f"{fitted_on(comparison.group)}."
        )
    marks = "Each diagram is of the model's first seed, and a mark's area grows with its samples."
    return Section("Calibration", [Table.of("Calibration", rows, caption), marks, figures])


def ensembles(comparison: Comparison, survey: EnsembleSurvey) -> Section:
    blocks: list[Block] = [scores_table(comparison, [gain.ensemble for gain in survey.gains])]
    if len(survey.gains[0].ensemble.names) > MOST_SUBSET_MEMBERS:
        order = "best on validation" if comparison.group.has_validation else "first trained"
        blocks.append(
            f"Subsets take at most {MOST_SUBSET_MEMBERS} members, the {order}. Choose others with "
            "members=[...]."
        )
    blocks += [weights_table(comparison, survey.learned)] if survey.learned else []
    blocks.append(gains_table(survey.gains))
    figures, findings = [], []
    for member, correlation in survey.correlations.items():
        if correlation is not None:
            series: dict[str, list[tuple[float, float]]] = {}
            for gain in survey.averages:
                point = 100 * gain.disagreement, 100 * gain.over[member]
                series.setdefault(f"{len(gain.ensemble.names)} members", []).append(point)
            figures.append(
                charts.scatter(f"Gain on the {member} member", "Disagreement, %", "Points", series)
            )
            findings.append(f"{correlation:+.2f} with the gain on the {member} member")
    if findings:
        blocks += [
            f"Over {len(survey.averages)} averages, the rank correlation of disagreement is "
            f"{', and '.join(findings)}. The subsets share members, so no p-value applies.",
            figures,
        ]
    return Section("Ensembles", blocks)


def _audit(audit: Audit, comparison: Comparison) -> Section:
    counts = {
        "Samples": audit.samples,
        "Samples left out for missing values": audit.unusable or None,
        "Samples that repeat an earlier one": audit.repeats,
        "Groups of copies with different labels": audit.conflicts,
        "Blank images": audit.blanks,
        "Clips in both training and test": audit.shared.get("clip"),
        "People in both training and test": audit.shared.get("person"),
    }
    for (split, cause), leaked in audit.leaks.items():
        counts[f"{'Test' if split == 'test' else 'Validation'} samples with {cause} in training"] = leaked
    counts["Test samples seen in training, for any cause"] = max(one.seen for one in comparison.standings)
    folds = len(comparison.group.folds)
    caption = f"Over the {folds} folds that were run. " * (folds > 1)
    caption += "One sample can have several causes. Unseen accuracy leaves out those of the last row."
    if audit.blanks is not None:
        caption += (
            f" A near copy correlates above {NEAR}, as it is or mirrored, in grey at 48×48. The last row "
            "also counts pictures that were scaled or cut again."
        )
    findings: list[list[Cell]] = [[name, count] for name, count in counts.items() if count is not None]
    return Section("Audit", [Table("Audit", ["Finding", "Count"], findings, caption)])
