"""Every subset's average, the learned weights, and gain against disagreement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fer.analysis.differences import LEVEL, against_member
from fer.analysis.diversity import Gain, rank_correlation
from fer.analysis.held_out import Clusters
from fer.analysis.published import ensemble_accuracy
from fer.ensemble.average import MOST_SUBSET_MEMBERS, subsets
from fer.ensemble.members import Ensemble, Members
from fer.evaluation.results import GroupResult, evaluate_group
from fer.report import charts
from fer.report.blocks import Block, Cell, Section, Table, fixed, p_value, percentage


def ensemble_answer(result: GroupResult, clusters: Clusters) -> list[str]:
    """Of the ensemble that was asked for, or among subsets the best on validation."""
    if not result.ensembles:
        return []
    ensemble = result.ensembles[0]
    gain = Gain.of(ensemble)
    p = against_member(ensemble, gain.best, clusters)
    return [
        f"The {ensemble.method} ensemble of {len(ensemble.names)} scores "
        f"{ensemble.accuracy('test').mean:.2%}: {100 * abs(gain.over_best):.2f} points "
        f"{'below' if gain.over_best < 0 else 'above'} its best member, which "
        f"{'is more than' if p < LEVEL else 'cannot be told from'} noise (p = {p_value(p)})."
    ]


def ensembles(result: GroupResult) -> Section:
    group = result.group
    blocks: list[Block] = [*result.notes]
    if not result.ensembles:
        return Section("Ensembles", blocks or ["None was asked for."])
    learned = result.ensembles[0]
    if learned.method != "weighted":
        learned = evaluate_group(group, "weighted", {}, members_named=False).ensembles[0]
    members = learned.members
    if len(members.models) > MOST_SUBSET_MEMBERS:
        members = _first_members(result, members)
        blocks.append(
            f"Subsets take at most {MOST_SUBSET_MEMBERS} members: the best on validation, or without it "
            "the first trained. Choose others with members=[...]."
        )
    gains = [Gain.of(ensemble) for ensemble in subsets(members)]
    # What was asked for is always among the rows that the page shows.
    whole = [learned] if learned.method == "weighted" else []
    if members is not learned.members:
        whole += [ensemble for ensemble in result.ensembles if ensemble.method == "average"]
    ordered = [*map(Gain.of, whole), gains[0], *sorted(gains[1:], key=_by_validation)]
    caption = (
        "All members first, then the subsets, by validation where there is any. Gains are in points of test "
        "accuracy. A member with several seeds joins as their average."
    )
    blocks.append(replace(Table.of("Ensembles", [_row(gain) for gain in ordered], caption), shown=16))
    if learned.method == "weighted":
        blocks.append(_weights(learned, "validation" if group.has_validation else "the other folds"))
    return Section("Ensembles", [*blocks, *_gain_against_disagreement(gains)])


def _by_validation(gain: Gain) -> float:
    return -(gain.ensemble.accuracy("val").mean or 0)


def _first_members(result: GroupResult, members: Members) -> Members:
    ranked = [summary.model for summary in result.summaries if summary.model in members.models]
    return members.subset([members.models.index(model) for model in ranked[:MOST_SUBSET_MEMBERS]])


def _row(gain: Gain) -> dict[str, Cell]:
    ensemble = gain.ensemble
    return {
        "Members": " + ".join(ensemble.names),
        "Method": ensemble.method,
        "Val %": percentage(ensemble.accuracy("val").mean),
        "Test %": percentage(ensemble.accuracy("test").mean),
        "Paper %": fixed(ensemble_accuracy(ensemble.method, ensemble.members.models)),
        "Unseen test %": percentage(ensemble.unseen_accuracy().mean),
        "Gain on mean member": percentage(gain.over_mean, sign="+"),
        "Gain on best member": percentage(gain.over_best, sign="+"),
        "Disagreement %": percentage(gain.disagreement),
    }


def _weights(ensemble: Ensemble, source: str) -> Table:
    rows = [[name, fixed(weight, 3)] for name, weight in zip(ensemble.names, ensemble.weights, strict=True)]
    return Table("Learned weights", ["Member", "Weight"], rows, f"Fitted on {source}.")


def _gain_against_disagreement(gains: Sequence[Gain]) -> list[Block]:
    figures, findings = [], []
    disagreements = [gain.disagreement for gain in gains]
    for name, values in (("mean", [g.over_mean for g in gains]), ("best", [g.over_best for g in gains])):
        series = defaultdict(list)
        for gain, value in zip(gains, values, strict=True):
            series[f"{len(gain.ensemble.names)} members"].append((100 * gain.disagreement, 100 * value))
        figures.append(charts.scatter(f"Gain on the {name} member", "Disagreement, %", "Points", series))
        if (correlation := rank_correlation(disagreements, values)) is not None:
            findings.append(f"{correlation:+.2f} with the gain on the {name} member")
    claim = "Song claims that the less alike the members, the more an ensemble gains. "
    if not findings:
        return [claim + "To test that takes at least three models that differ."]
    return [
        f"{claim}That would make these positive: over {len(gains)} averages, the rank correlation of "
        f"disagreement is {', and '.join(findings)}. The subsets share members, so no p-value applies.",
        figures,
    ]
