"""The audit of the data, and the accuracy that is left without its leaks."""

from collections.abc import Sequence

from fer.analysis.audit import Audit
from fer.data.copies import NEAR
from fer.report.blocks import Cell, Section, Table, percentage
from fer.runs.groups import Model

SPLIT_NAMES = {"test": "Test", "val": "Validation"}


def audit_section(audit: Audit, models: Sequence[Model]) -> Section:
    counts = {
        "Samples": audit.samples,
        "Samples left out for missing values": audit.unusable or None,
        "Samples that repeat an earlier one": audit.repeats,
        "Groups of copies with different labels": audit.conflicts,
        "Blank images": audit.blanks,
        "Clips on both sides of a fold": audit.shared_clips,
    }
    for split, kind in audit.leaks:
        counts[f"{SPLIT_NAMES[split]} samples with a {kind} in training"] = audit.count(split, kind)
    caption = "Over all the folds that were run."
    if audit.blanks is not None:
        caption += f" A near copy correlates above {NEAR}, as it is or mirrored, in grey at 48×48."
    findings: list[list[Cell]] = [[name, count] for name, count in counts.items() if count is not None]
    choices = {"All %": [], **{f"No {kind} %": [kind] for kind in audit.kinds}}
    if audit.shared_clips is not None:
        choices["No leak at all %"] = audit.kinds
    rows: list[list[Cell]] = [
        [model.name, *(percentage(audit.accuracy_without(model, kinds)) for kinds in choices.values())]
        for model in models
    ]
    left_out = "Test accuracy on the samples that have no such sample in training."
    return Section(
        "Audit",
        [
            Table("Audit", ["Finding", "Count"], findings, caption),
            Table("Accuracy without leaks", ["Model", *choices], rows, left_out),
        ],
    )
