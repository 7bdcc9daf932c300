"""Puts together all that the report says of one group of runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fer.evaluation.results import Comparison
from fer.evaluation.verdict import verdict
from fer.report.blocks import Chapter, Section
from fer.report.ensembles import asked_ensembles
from fer.report.methods import methods
from fer.report.ranking import ablation, cost, differences, ranking, runs
from fer.report.suspects import suspects

if TYPE_CHECKING:
    from fer.evaluation.details import Details


def chapter_of(comparison: Comparison, details: Details | None, further: Sequence[Section] = ()) -> Chapter:
    """Without details, it has tables only. `further` holds the sections that are drawn from them."""
    first, ensembles = ranking(comparison), asked_ensembles(comparison)
    if details:
        from fer.report import drawn  # imports matplotlib

        first = Section(first.title, [*first.blocks, [drawn.intervals(comparison, details)]])
        ensembles = drawn.ensembles(comparison, details.ensembles) if details.ensembles else ensembles
    sections = [first, differences(comparison), ablation(comparison), cost(comparison), ensembles, *further]
    mapped = bool(details and details.heat_maps and details.heat_maps.attention)
    labels = suspects(comparison, details.suspect_pictures if details else None)
    return Chapter(
        comparison.group.title,
        [
            section
            for section in (*sections, labels, methods(comparison, mapped), runs(comparison))
            if section.blocks
        ],
        verdict(comparison),
        [*comparison.doubts, *(details.missing if details else ())],
    )
