"""The chapter that crosses data sets."""

from collections.abc import Callable

from fer.evaluation.transfer import Outcome, Transfer
from fer.evaluation.wording import listed
from fer.report.blocks import Cell, Chapter, Number, Prose, Section, Statement, Table, percentage
from fer.report.methods import data_called

MOST_IN_A_COLUMN = 3  # data sets; with more, a paper's column would cut the matrix into blocks


def transfer_chapter(transfer: Transfer) -> Chapter:
    outcomes, columns = transfer.rows, transfer.columns
    names = [next(iter(row)) for row in outcomes.values()]
    # One data set under two splits needs the whole title.
    plain = len({(name, group) for name, (group, _) in zip(names, outcomes, strict=True)}) == len(set(names))

    def matrix(title: str, cell: Callable[[Outcome], Cell], caption: str) -> Table:
        rows: list[list[Cell]] = [
            [
                name if plain else group.title,
                model,
                *(cell(row[one]) if one in row else None for one in columns),
            ]
            for name, ((group, model), row) in zip(names, outcomes.items(), strict=True)
        ]
        if any(None in row for row in rows):
            caption += " A dash marks a pair that was not tested."
        headings, wide = ["Trained on", "Model", *columns], len(columns) > MOST_IN_A_COLUMN
        return Table(title, headings, rows, caption, in_paper=True, keys=2, wide=wide)

    caption = (
        "In percent on each column's data, as the mean of a model's runs. A star marks its own held-out "
        "samples."
    )
    unseen = " Brackets hold the accuracy without the samples that were seen in training."
    leaks = any(_leaks(one) for row in outcomes.values() for one in row.values())
    scored = [
        [f"Trained on {one.home.title}; tested on {one.comparison.tested_on}", *one.comparison.notes]
        for one in transfer.trials
    ]
    scored += [["Some pairs are left out", *transfer.left_out]] * bool(transfer.left_out)
    account = [[Statement(text.removesuffix(".")) for text in paragraph] for paragraph in scored]
    sections = [
        Section(
            "Trained on by tested on",
            [
                matrix("Accuracy", _accuracy, caption + unseen * leaks),
                matrix("UAR", lambda one: _starred(one, one.summary.uar.mean), caption),
            ],
        ),
        Section("Methods", [Prose("Methods", [_methods(transfer), *account])]),
    ]
    answer = [f"The models were tested on {listed(transfer.targets)}.", "Classes are matched by name."]
    if transfer.left_out:
        answer.append("Some models could not be tested on some of the data, and the methods say why.")
    return Chapter("Across data sets", sections, answer)


def _starred(outcome: Outcome, share: float | None, unseen: float | None = None) -> Number:
    plain = {"": str(percentage(share))} | ({} if unseen is None else {" unseen": str(percentage(unseen))})
    beside = "" if unseen is None else f" ({percentage(unseen, 1)})"
    return Number(f"{'*' * outcome.own}{percentage(share, 1)}{beside}", plain)


def _leaks(outcome: Outcome) -> bool:
    return any(run.metrics.seen_test_ids for run in outcome.summary.model.runs)


def _accuracy(outcome: Outcome) -> Number:
    summary = outcome.summary
    return _starred(outcome, summary.test.mean, summary.unseen.mean if _leaks(outcome) else None)


def _methods(transfer: Transfer) -> list[Statement]:
    names, cites = zip(*map(data_called, transfer.targets), strict=True)
    return [
        Statement(
            f"Without further training, the models are tested on {listed(names)}",
            list(dict.fromkeys(key for own in cites for key in own)),
        ),
        Statement(
            "We score a data set's test split, or all of it if it has none, at the size and in the colours "
            "of each model's own data"
        ),
        Statement(
            "Classes are matched by name: samples of a class that a model does not know are left out, and "
            "a class that the data lacks is removed from the model's answers"
        ),
    ]
