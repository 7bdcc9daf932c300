"""The matrix of what models were trained on by what they are tested on."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fer.evaluation.results import Comparison
from fer.runs.groups import Group, data_of
from fer.runs.summary import Summary, summarise


class Trial(NamedTuple):
    """One group of runs on one other data set."""

    home: Group
    comparison: Comparison
    asked: bool  # with `data=`, for a chapter of its own


class Outcome(NamedTuple):
    summary: Summary
    own: bool  # whether these are the model's own held-out samples


@dataclass
class Transfer:
    targets: list[str]
    homes: list[Group] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # why some runs have no score on some data
    skipped: list[str] = field(default_factory=list)  # runs whose checkpoints do not open

    @property
    def columns(self) -> list[str]:
        """The runs' own data comes first, so that its cells lie on the diagonal."""
        return list(
            dict.fromkeys(
                [*(name for row in self.rows.values() for name, one in row.items() if one.own), *self.targets]
            )
        )

    @property
    def rows(self) -> dict[tuple[Group, str], dict[str, Outcome]]:
        """For each group and model's name, its outcome on each data set."""
        rows = {
            (group, one.model.name): {data_of(one.model.runs[0]): Outcome(one, own=True)}
            for group in self.homes
            for one in summarise(group)
        }
        for home, comparison, _ in self.trials:
            for one in comparison.summaries:
                rows[home, one.model.name][comparison.tested_on] = Outcome(one, own=False)
        return rows
