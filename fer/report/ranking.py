"""The tables that compare models: ranking, differences, ablation and cost."""

import json
from typing import Any

from fer.analysis.differences import LEVEL, MOST_PAIRED
from fer.evaluation.results import Comparison
from fer.evaluation.verdict import what_counts_as_seen
from fer.evaluation.wording import counted, listed
from fer.report.blocks import Cell, Number, Section, Table, fixed, large, p_value, percentage, plus_minus
from fer.report.recipes import hardware_of, setting_name


def ranking(comparison: Comparison) -> Section:
    group, standings = comparison.group, comparison.standings
    rows = [*standings, *filter(None, [comparison.shipped])]
    leaks, unit = any(one.seen for one in rows), group.clusters.unit
    scores: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "Val %": percentage(one.summary.val.mean),
            "Test %": plus_minus(one.summary.test),
            "UAR %": plus_minus(one.summary.uar),
            "Unseen test %": plus_minus(one.summary.unseen) if leaks else None,
            "Lacks": group.missing_folds(one.model) or None,
        }
        for one in rows
    ]
    caption = f"Accuracy, and the mean of the classes' recalls (UAR). {_spread_note(comparison)}"
    if leaks:
        caption += f" Unseen leaves out the test samples with {what_counts_as_seen(group)} in training."
    if comparison.shipped:
        caption += " The last row is the model that ferlab ships, which was trained on FER+ alone."
    spreads: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "95% from": percentage(one.interval[0]),
            "95% to": percentage(one.interval[1]),
            "SD folds": percentage(one.deviations["folds"]),
            "SD seeds": percentage(one.deviations["seeds"]),
            "Macro F1 %": percentage(one.summary.macro_f1.mean),
            "Runs": len(one.model.runs),
        }
        for one in standings
    ]
    widened = f", widened because the samples of one {unit} are not independent" if unit else ""
    return Section(
        "Ranking",
        [
            *comparison.notes,
            Table.of("Ranking", scores, caption.replace("  ", " ").strip(), in_paper=True),
            Table.of("Intervals", spreads, f"Wilson's interval for test accuracy{widened}."),
        ],
    )


def _spread_note(comparison: Comparison) -> str:
    spreads, folds = (
        [one for one in comparison.summaries if one.test.deviation is not None],
        comparison.group.folds,
    )
    note = f"Means over {len(folds)} folds. " if folds[1:] else ""
    if not spreads:
        return note
    if spreads[0].over == "folds":
        return f"Mean ± standard deviation over {len(folds)} folds."
    seeds = sorted({len(one.model.whole_seeds(one.model.folds)) for one in spreads})
    lone = ", where a model has several" * (len(spreads) < len(comparison.summaries))
    return f"{note}± is the standard deviation over {listed(seeds, 'or')} {comparison.repeats}{lone}."


def differences(comparison: Comparison) -> Section:
    found, unit, models = comparison.differences, comparison.group.clusters.unit, len(comparison.standings)
    if not found:
        return Section("Differences", [])
    verdicts: list[dict[str, Cell]] = [
        {
            "First": one.first.name,
            "Second": one.second.name,
            "Lead": percentage(one.lead, sign="+"),
            "Corrected p": p_value(one.p_corrected),
            "More than noise": "yes" if one.significant else "no",
        }
        for one in found
    ]
    seeded = [one.p_seeds is not None for one in found]
    exact = "McNemar's exact test" + f" with each {unit} as a unit" * bool(unit)
    welch = "Welch's t-test on the variance of the seeds plus that of the test samples"
    tests = (
        welch if all(seeded) else f"{welch}, or without seeds that differ {exact}" if any(seeded) else exact
    )
    caption = f"The lead is in points of test accuracy. The p-value is from {tests}"
    if models > MOST_PAIRED:
        caption += (
            ". Only the first model is tested against the others, but Holm's method corrects for every pair"
        )
    elif found[1:]:
        caption += f", corrected for {len(found)} tests by Holm's method"
    steps: list[dict[str, Cell]] = [
        {
            "First": one.first.name,
            "Second": one.second.name,
            "Only first right": one.only_first,
            "Only second right": one.only_second,
            "McNemar p": p_value(one.p_mcnemar),
            f"p by {unit}": p_value(one.p_clustered) if unit else None,
            "p by seeds": p_value(one.p_seeds),
            "p by seeds and samples": p_value(one.p_seeds_and_samples),
        }
        for one in found
    ]
    uncorrected = "Uncorrected. The last p-value in a row is the one that decides."
    if any(seeded):
        uncorrected += " The counts and the exact tests are of each model's first seed."
    return Section(
        "Differences",
        [
            Table.of("Differences", verdicts, f"{caption}. The level is {LEVEL}.", in_paper=True, keys=2),
            Table.of("Tests", steps, uncorrected, keys=2),
        ],
    )


def ablation(comparison: Comparison) -> Section:
    tables = []
    for name, variants in comparison.ablations.items():
        rows: list[dict[str, Cell]] = [
            {setting_name(key): _setting(value) for key, value in one.settings.items()}
            | {
                "Val %": percentage(one.summary.val.mean),
                "Test %": plus_minus(one.summary.test),
                "UAR %": plus_minus(one.summary.uar),
                "Change": percentage(one.change, sign="+"),
            }
            for one in variants
        ]
        caption = (
            f"The first columns hold the settings that differ. The change is in points of test accuracy, "
            f"from the first row. {_spread_note(comparison)}"
        )
        tables.append(Table.of(f"Ablation of {name}", rows, caption.strip(), in_paper=True, keys=0))
    return Section("Ablation", tables)


def _setting(value: Any) -> Cell:
    match value:
        case None | str():
            return value
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return Number(str(value))
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def cost(comparison: Comparison) -> Section:
    if comparison.home:
        return Section("Cost", [])
    rows: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "Test %": percentage(one.accuracy),
            "Parameters": large(one.model.runs[0].metrics.parameters),
            "MACs": large(one.summary.operations),
            "Predict, ms": _three_digits(one.summary.predict_seconds, 1000),
            "Train, s": fixed(one.summary.seconds, 1),
        }
        for one in comparison.standings
    ]
    caption = "Training time is for one run."
    if measured := sum(row["Predict, ms"] is not None for row in rows):
        caption = (
            f"Multiply-adds (MACs) and prediction time are for one sample, with all of its views. {caption}"
        )
    if measured < len(rows):
        caption += f" {counted(len(rows) - measured, 'model')} stored no operations or prediction time."
    caption += f" Timed on {hardware_of(comparison.group.runs)}."
    return Section("Cost", [Table.of("Cost", rows, caption, in_paper=True)])


def _three_digits(value: float | None, scale: float) -> Number | None:
    return None if value is None else Number(f"{float(f'{scale * value:.3g}'):g}")


def runs(comparison: Comparison) -> Section:
    rows: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "Fold": run.config["fold"],
            "Seed": run.config["seed"],
            "Test samples": len(test),
            "Folder": run.folder.name,
        }
        for one in comparison.standings
        for run, test in one.model.tests.items()
    ]
    return Section("Runs", [Table.of("Runs", rows, "Each folder's config.yaml holds its whole recipe.")])
