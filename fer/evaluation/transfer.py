"""The matrix of what models were trained on by what they are tested on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fer.evaluation.results import Comparison
from fer.runs.groups import Group, data_name
from fer.runs.summary import Summary, summarise


class Place(NamedTuple):
    data: str
    path: str | None


def place_of(config: dict[str, Any]) -> Place:
    return Place(config["name"], (path := config.get("path")) and str(Path(path).expanduser().absolute()))


def name_places(places: Iterable[Place]) -> dict[Place, str]:
    """By their whole paths where short names would confuse them, as with two folders called `test`."""
    names = {place: data_name(*place) for place in places}
    counts = Counter(names.values())
    return {
        one: f"{one.data} {one.path}" if counts[name] > 1 and one.path else name
        for one, name in names.items()
    }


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
    names: dict[Place, str]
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
        """For each group and model's name, its outcome on each data set, its own first."""
        rows = {
            (group, one.model.name): {
                self.names[place_of(one.model.runs[0].config["data"])]: Outcome(one, own=True)
            }
            for group in self.homes
            for one in summarise(group)
        }
        for home, comparison, _ in self.trials:
            for one in comparison.summaries:
                rows[home, one.model.name][comparison.tested_on] = Outcome(one, own=False)
        return rows
