"""Puts together all that the report says of one group of runs."""

from collections.abc import Sequence

from fer.analysis.audit import Audit
from fer.analysis.differences import compare
from fer.analysis.held_out import Clusters
from fer.analysis.scores import rank
from fer.data.samples import Samples
from fer.evaluation.results import GroupResult
from fer.report.blocks import Chapter, Missing, Section, Table
from fer.report.confidence import calibration
from fer.report.ensembles import ensemble_answer, ensembles
from fer.report.leaks import audit_section
from fer.report.learning import curves
from fer.report.mistakes import errors
from fer.report.ranking import answer, differences_section, ranking, runs_section
from fer.report.sources import ReportSettings, Source


def full_chapter(
    result: GroupResult, settings: ReportSettings, data_dir: str | None, trust: Sequence[str]
) -> Chapter:
    group = result.group
    source = Source.find(group, data_dir, trust)
    standings = rank(group, source.clusters)
    models = [standing.model for standing in standings]
    differences = compare(models, source.clusters)
    sections = [
        ranking(group, standings, source.clusters.unit),
        differences_section(differences, source.clusters.unit),
        errors(models, source, settings.mistakes),
        curves(models),
        calibration(group, models),
        ensembles(result),
    ]
    if source.samples is None:
        lost = (
            "The data was not found, so there is no audit, no Grad-CAM and no picture, and intervals and "
            f"tests take samples as independent even if they share clips. {source.fault}"
        )
        sections.append(Section("Audit", [Missing(lost)]))
    else:
        image_models = [model for model in models if "input_size" in model.runs[0].config["model"]]
        if image_models and settings.gradcam_faces:
            from fer.report.heat_maps import heat_maps  # imports the models

            sections.append(heat_maps(image_models, source, settings, trust))
        sections.append(audit_section(Audit.of(source.samples, source.splits), models))
    sections.append(runs_section(standings))
    missing = [block.text for section in sections for block in section.blocks if isinstance(block, Missing)]
    sentences = [*answer(standings, differences), *ensemble_answer(result, source.clusters)]
    return Chapter(group.title, sections, sentences, missing)


def chapter_elsewhere(result: GroupResult, samples: Samples, settings: ReportSettings) -> Chapter:
    """Of runs that were scored on `samples`, which are not their own data."""
    source = Source(samples, clusters=Clusters.in_data(samples, "clip"))
    standings = rank(result.group, source.clusters)
    models = [standing.model for standing in standings]
    differences = compare(models, source.clusters)
    sections = [
        Section("What was scored", result.notes),
        ranking(result.group, standings, source.clusters.unit, seen_by="near copy"),
        differences_section(differences, source.clusters.unit),
        errors(models, source, settings.mistakes),
    ]
    if result.ensembles:
        caption = "With the weights from the runs' own data."
        sections.append(Section("Ensembles", [Table.of("Ensembles", result.ensemble_rows(), caption)]))
    sentences, best = answer(standings, differences), standings[0].summary
    if copies := max(len(run.metrics.seen_test_ids) for run in best.model.runs):
        without = "" if best.unseen.mean is None else f" Without them it scores {best.unseen.mean:.2%}."
        sentences.insert(1, f"But {copies} of these samples are copies of what it was trained on.{without}")
    return Chapter(result.group.title, sections, sentences)
