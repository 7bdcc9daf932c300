"""Which runs an evaluation covers."""

from collections.abc import Sequence
from pathlib import Path

from fer.errors import FerError
from fer.evaluation.at_hand import DataAtHand
from fer.runs import layout
from fer.runs.groups import Group, Model, group_runs
from fer.runs.reader import Run, find_runs


def select_groups(
    output_dir: Path, members: Sequence[str], data: DataAtHand
) -> tuple[list[Group], list[str]]:
    """Take every finished run, or only the members: run folders, or models by name. Name those skipped."""
    folders = {member: Path(member).expanduser() for member in members}
    named_runs = {
        member: data.up_to_date(Run.read(path))
        for member, folder in folders.items()
        for path in (output_dir / folder, folder)
        if (path / layout.CONFIG).exists()
    }
    names = [member for member in members if member not in named_runs]
    finished, skipped = find_runs(output_dir) if names or not members else ([], [])
    whole = {run.folder: data.up_to_date(run) for run in finished}
    found = group_runs(whole.values())
    if not found and not named_runs:
        raise FerError(
            f"There are no finished runs under {output_dir}. Train one with `fer train`, "
            "or say where they are with output_dir=."
        )
    if not members:
        return found, skipped

    runs = {member: [run] for member, run in named_runs.items()}
    models = [model for group in found for model in group.models]
    for name in names:
        runs[name] = [whole[run.folder] for model in models if _is_called(model, name) for run in model.runs]
        if not runs[name]:
            known = "; ".join(sorted({model.name for model in models})) or "none"
            raise FerError(
                f"The member {name} is no finished model and no run folder. The models are: {known}."
            )
    groups = group_runs(run for own in runs.values() for run in own)
    places = {
        member: [group for group in groups if any(map(group.fits, own))] for member, own in runs.items()
    }
    shared = [group for group in groups if all(group in own for own in places.values())]
    if not shared:
        where = "; ".join(f"{member} is on {own[0].title}" for member, own in places.items() if own)
        raise FerError(f"The members do not match: {where}. Name members that share data and split.")
    return shared, skipped


def _is_called(model: Model, name: str) -> bool:
    """`mlp` names every mlp, and `mlp hidden=[20]` those with that setting."""
    return set(name.split()) <= set(model.name.split())
