"""The Grad-CAM section."""

from typing import TYPE_CHECKING

from fer.analysis.attention import HOT
from fer.evaluation.wording import counted
from fer.report import charts
from fer.report.blocks import Block, Cell, Section, Table, percentage
from fer.report.pictures import face, heated

if TYPE_CHECKING:
    from fer.evaluation.heat_maps import HeatMaps

FACES_SHOWN = 7


def heat_maps(found: HeatMaps) -> Section:
    if not found.attention:
        return Section("Grad-CAM", found.notes)
    rows = [("", [face(image) for image in next(iter(found.attention.values())).faces[:FACES_SHOWN]])]
    rows += [
        (name, list(map(heated, one.faces[:FACES_SHOWN], one.maps, strict=False)))
        for name, one in found.attention.items()
    ]
    who = "all of these models get" if len(found.attention) > 1 else "the model gets"
    caption = f"Grad-CAM for the true class, on test samples that {who} right. Bright areas raise its score."
    widths: list[dict[str, Cell]] = [
        {
            "Model": name,
            "Layer": one.layer,
            "Cells": f"{one.cells}×{one.cells}",
            "Width %": percentage(one.width, 1),
            "Lower half %": percentage(one.lower_half, 1),
            "Empty maps": one.empty,
        }
        for name, one in found.attention.items()
    ]
    measures = (
        f"On {counted(len(found.labels), 'sample')}. Width is the share of the picture above {HOT:.0%} of "
        "the map's "
        "peak. Lower half is the share of that area below the middle, where a cropped face has its mouth. "
        "Empty maps are left out."
    )
    blocks: list[Block] = [
        charts.tiles("Heat maps", found.labels[:FACES_SHOWN], rows, caption),
        Table.of("Width of the maps", widths, measures),
    ]
    if found.overlaps:
        overlaps = [
            [*pair, *(percentage(one, 1) for one in shares)] for pair, shares in found.overlaps.items()
        ]
        caption = "Intersection over union of those areas. Different faces show what overlaps by habit alone."
        headings = ["First", "Second", "Same face %", "Different faces %"]
        blocks.append(Table("Overlap of the maps", headings, overlaps, caption, keys=2))
    return Section("Grad-CAM", [*blocks, *found.notes])
