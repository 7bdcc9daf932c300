"""The answer, the ranking, and the differences between models."""

from collections.abc import Sequence

from fer.analysis.differences import LEVEL, Difference
from fer.analysis.published import model_accuracy
from fer.analysis.scores import Standing
from fer.report import charts
from fer.report.blocks import Cell, Section, Table, fixed, p_value, percentage
from fer.runs.groups import Group


def answer(standings: Sequence[Standing], differences: Sequence[Difference]) -> list[str]:
    """The differences are in the order of the standings, so the first is that of the top two."""
    best, (low, high) = standings[0], standings[0].interval
    score = f"{best.accuracy:.2%} on test (95% interval {low:.1%} to {high:.1%})"
    if len(standings) == 1:
        return [f"{best.model.name} scores {score}.", "There is no other model to compare it with."]
    second = standings[1]
    if best.model.folds != second.model.folds:
        return [
            f"{best.model.name} scores {score}.",
            f"{second.model.name} has other folds, so none is best.",
        ]
    lead, top = best.accuracy - second.accuracy, differences[0]
    if lead < 1e-12:
        return [f"{best.model.name} and {second.model.name} tie at {score}."]
    real = top.significant and top.only_first > top.only_second
    verdict = "is more than" if real else "cannot be told from"
    sentences = [
        f"{best.model.name} is best, with {score}.",
        f"It leads {second.model.name} by {100 * lead:.2f} points, which {verdict} the noise of the test "
        f"samples (corrected p = {p_value(top.p_corrected)}).",
    ]
    if (second.summary.unseen.mean or 0) > (best.summary.unseen.mean or 0):
        sentences.append(f"On unseen samples {second.model.name} is ahead of it.")
    deviations = [one.seed_deviation for one in (best, second) if one.seed_deviation is not None]
    if real and len(deviations) < 2:
        sentences.append("The luck of training is not measured: train both with more seeds.")
    elif real and lead < 2 * max(deviations):
        sentences.append("But the lead is within two standard deviations of the seeds.")
    return sentences


def ranking(
    group: Group, standings: Sequence[Standing], unit: str | None, seen_by: str = "clip or exact copy"
) -> Section:
    rows: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "Test %": percentage(one.accuracy),
            "95% from": percentage(one.interval[0]),
            "95% to": percentage(one.interval[1]),
            "Paper %": fixed(model_accuracy(one.model)),
            "Unseen test %": percentage(one.summary.unseen.mean),
            "Val %": percentage(one.summary.val.mean),
            "Macro F1 %": percentage(one.summary.macro_f1.mean),
            "Balanced %": percentage(one.balanced_accuracy),
            "SD folds": percentage(one.fold_deviation),
            "SD seeds": percentage(one.seed_deviation),
            "Runs": len(one.model.runs),
            "Lacks": group.missing_folds(one.model) or None,
            "Parameters": one.model.runs[0].metrics.parameters or None,
            "Seconds": fixed(one.summary.seconds, 1),
        }
        for one in standings
    ]
    caption = (
        "Means over folds and seeds; seconds are those of training one run. Unseen test samples are those "
        f"whose {seen_by} was not trained on. Intervals are Wilson's"
        + (f", widened because frames of one {unit} are not independent." if unit else ".")
    )
    spans = {s.model.name: (100 * s.interval[0], 100 * s.accuracy, 100 * s.interval[1]) for s in standings}
    return Section(
        "Ranking",
        [
            "This order describes the test samples, and picks nothing. Choose a model on validation.",
            Table.of("Ranking", rows, caption),
            [charts.intervals("Accuracy with its 95% interval", spans)],
        ],
    )


def differences_section(differences: Sequence[Difference], unit: str | None) -> Section:
    if not differences:
        return Section("Differences", ["A test needs two models on the same fold."])
    rows: list[dict[str, Cell]] = [
        {
            "First": one.first.name,
            "Second": one.second.name,
            "Only first right": one.only_first,
            "Only second right": one.only_second,
            "McNemar p": p_value(one.p_mcnemar),
            f"p by {unit}": p_value(one.p_clustered) if unit else None,
            "Corrected p": p_value(one.p_corrected),
            "More than noise": "yes" if one.significant else "no",
        }
        for one in differences
    ]
    caption = "Exact McNemar tests, on the folds that both models have, with each model's first seed. "
    if unit:
        caption += (
            f"McNemar takes frames as independent, so the same test with each {unit} as a unit decides. "
        )
    caption += f"Holm's method corrects for the number of tests, here {len(rows)}. The level is {LEVEL}."
    return Section("Differences", [Table.of("Differences", rows, caption)])


def runs_section(standings: Sequence[Standing]) -> Section:
    rows: list[dict[str, Cell]] = [
        {
            "Model": one.model.name,
            "Fold": run.metrics.fold,
            "Seed": run.metrics.seed,
            "Test samples": run.metrics.samples["test"],
            "Folder": run.folder.name,
        }
        for one in standings
        for run in one.model.runs
    ]
    return Section("Runs", [Table.of("Runs", rows, "Each folder's config.yaml holds its whole recipe.")])
