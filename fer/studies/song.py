"""Song's study: shallow against deep networks on FER-2013."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fer.analysis.scores import Standing
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.details import Findings
from fer.evaluation.ensembling import build_ensembles
from fer.models.vgg16 import vggface_path
from fer.report.blocks import NOT_MEASURED, Cell, Chapter, Section, Table, fixed, percentage
from fer.runs.groups import group_runs
from fer.runs.reader import Run
from fer.studies.jobs import Row, standings_of
from fer.studies.published import FACE, RESNET, SHALLOW, SONG, SONG_ENSEMBLES, SONG_MODELS, VGG

AS_WRITTEN = {name: Row(name, name) for name in (SHALLOW, VGG, FACE, RESNET)}
# The paper has no such rows. An epoch takes minutes on a laptop, so they get few, at a rate that falls to 0.
FINE_TUNING = ("trainer.max_epochs=4", "model.schedule=linear", "model.lr=0.0003")
FINE_TUNED = {
    name: Row(f"{name} fine-tuned", name, ("model.frozen=false",), defaults=FINE_TUNING)
    for name in (VGG, FACE, RESNET)
}
ROWS = [
    *(rows[name] for name in AS_WRITTEN for rows in (AS_WRITTEN, FINE_TUNED) if name in rows),
    # Song guesses that the deep networks lose because their input is so small.
    Row(f"{RESNET} at 144×144", RESNET, ("model.input_size=144",)),
]


def lack(row: Row, config: dict[str, Any]) -> str:
    """Why the row cannot be trained. Empty if it can."""
    if row.model != FACE:
        return ""
    path = vggface_path(config["model"]["weights"], Path(config["data_dir"]))
    return "" if path.is_file() else f"It joins once {path} exists."


def chapter(runs: Mapping[Row, list[Run]], data: DataAtHand, found: Findings) -> Chapter:
    standings = standings_of(runs)
    models = [_model_row(row, standings.get(row)) for row in runs]
    ensembles: list[dict[str, Cell]] = [
        {
            "Members": " + ".join(names),
            "Method": method,
            "Paper %": fixed(paper),
            "Test %": _ensemble_accuracy(method, [runs[AS_WRITTEN[name]] for name in names]),
        }
        for (method, names), paper in SONG_ENSEMBLES.items()
    ]
    sections = [
        Section("Models", [Table.of("Models", models, "Backbones are frozen and at 48×48, unless named.")]),
        Section("The paper's ensembles", [Table.of("Ensembles", ensembles, "Of the models as written.")]),
        Section("The paper's claims", [f"The paper is {SONG}.", *_claims(found)]),
    ]
    held = [
        one.interval[0] <= SONG_MODELS[row.name] / 100 <= one.interval[1]
        for row, one in standings.items()
        if row.name in SONG_MODELS
    ]
    answer = [f"{len(standings)} of the study's {len(runs)} rows are measured."]
    if held:
        answer.append(
            f"{sum(held)} of the {len(held)} models as written have the paper's accuracy "
            "within their 95% interval."
        )
    return Chapter("Song's study", sections, answer)


def _model_row(row: Row, one: Standing | None) -> dict[str, Cell]:
    return {
        "Model": row.name,
        "Paper %": fixed(SONG_MODELS.get(row.name)),
        "Test %": percentage(one.accuracy) if one else NOT_MEASURED,
        "95% from": percentage(one.interval[0]) if one else None,
        "95% to": percentage(one.interval[1]) if one else None,
        "Unseen test %": percentage(one.summary.unseen.mean) if one else None,
        "Epochs": one.model.runs[0].config["trainer"]["max_epochs"] if one else None,
    }


def _ensemble_accuracy(method: str, members: list[list[Run]]) -> Cell:
    groups = group_runs(run for own in members for run in own)
    if not all(members) or len(groups) > 1:
        return NOT_MEASURED
    (ensemble,), _ = build_ensembles(groups[0], {"method": method}, named=True)
    return percentage(ensemble.scores["test_accuracy"])


def _claims(found: Findings) -> list[str]:
    details = next(iter(found.values()))
    survey, maps = details and details.ensembles, details and details.heat_maps
    correlations = [
        f"{value:+.2f} with the gain on the {member} member"
        for member, value in (survey.correlations.items() if survey else ())
        if value is not None
    ]
    widths = [
        f"{one.width:.1%} of the picture for {name}"
        for name, one in (maps.attention.items() if maps else ())
        if name in (SHALLOW, FACE) and one.width
    ]
    return [
        "Song claims that the less alike the members, the more an ensemble gains. "
        + (
            "That would make the rank correlations of disagreement positive. They are "
            f"{' and '.join(correlations)}."
            if correlations
            else "To test that takes a full report on at least three models."
        ),
        "Song claims that a shallow network draws on wide areas and the mouth, VGG-Face on small ones such "
        "as "
        "the eyes, and that they seldom overlap. "
        + (
            f"The maps cover {' and '.join(widths)}; Grad-CAM below has the rest."
            if widths
            else "Not measured."
        ),
    ]
