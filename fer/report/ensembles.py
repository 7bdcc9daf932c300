"""The tables of ensembles."""

from collections.abc import Sequence

from fer.analysis.diversity import Gain
from fer.ensemble.members import Ensemble
from fer.evaluation.results import Comparison
from fer.report.blocks import Block, Cell, Section, Table, fixed, percentage
from fer.runs.groups import Group

SHOWN = 16


def asked_ensembles(comparison: Comparison) -> Section:
    if not comparison.ensembles:
        return Section("Ensembles", [])
    first = comparison.ensembles[0]
    weights = [weights_table(comparison, first)] if first.method == "weighted" else []
    return Section("Ensembles", [scores_table(comparison, comparison.ensembles), *weights])


def members_cell(ensemble: Ensemble, among: Sequence[Ensemble]) -> str:
    names = ensemble.names
    everyone = len(names) > 8 and all(len(other.names) <= len(names) for other in among)
    return f"all {len(names)}" if everyone else " + ".join(names)


def scores_table(comparison: Comparison, ensembles: Sequence[Ensemble]) -> Table:
    leaks = any(one.seen for one in comparison.standings)
    rows: list[dict[str, Cell]] = [
        {
            "Members": members_cell(one, ensembles),
            "Method": one.method,
            "Val %": percentage(one.scores["val_accuracy"]),
            "Test %": percentage(one.scores["test_accuracy"]),
            "UAR %": percentage(one.scores["test_uar"]),
            "Unseen test %": percentage(one.scores["test_accuracy_unseen"]) if leaks else None,
        }
        for one in ensembles
    ]
    caption = "Each mixes its members' probabilities."
    if any(model.by_seed()[1:] for model in ensembles[0].members.models):
        caption += f" A member with several {comparison.repeats} joins as their average."
    if ensembles[0].method == "weighted" and comparison.group.has_validation:
        caption += " The weights were learned on validation, which flatters that row's validation score."
    return Table.of("Ensembles", rows, caption, shown=SHOWN, in_paper=len(rows) <= SHOWN)


def gains_table(gains: Sequence[Gain]) -> Table:
    ensembles = [gain.ensemble for gain in gains]
    rows: list[dict[str, Cell]] = [
        {
            "Members": members_cell(gain.ensemble, ensembles),
            "Method": gain.ensemble.method,
            **{f"Gain on {member} member": percentage(lead, sign="+") for member, lead in gain.over.items()},
            "Disagreement %": percentage(gain.disagreement),
        }
        for gain in gains
    ]
    caption = (
        "Gains are in points of test accuracy. Disagreement is how often two members answer differently."
    )
    return Table.of("Gains", rows, caption, shown=SHOWN)


def weights_table(comparison: Comparison, ensemble: Ensemble) -> Block:
    rows = [[name, fixed(weight, 3)] for name, weight in zip(ensemble.names, ensemble.weights, strict=True)]
    source = "on the runs' own data" if comparison.home else fitted_on(comparison.group)
    mean = " These are the means of the fits." * (sum(map(len, ensemble.fits.values())) > 1)
    return Table("Learned weights", ["Member", "Weight"], rows, f"Fitted {source}.{mean}")


def fitted_on(group: Group) -> str:
    if group.has_validation:
        return "on validation"
    unit = group.clusters.unit
    whole = f", which keep each {unit} whole," if unit else ""
    return f"inside each fold: it is cut into parts{whole} and each part is scored with a fit on the others"
