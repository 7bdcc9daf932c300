"""The confusion matrix as a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

CELL, MARGIN = 40, 90  # small, as TensorBoard shrinks it to a card
INK = np.array([8, 69, 148])


def confusion_figure(counts: Sequence[Sequence[int]], classes: Sequence[str]) -> np.ndarray:
    """Return RGB bytes. Every job draws one, and matplotlib would take longer than a small job does."""
    side = CELL * len(classes)
    picture = Image.new("RGB", (MARGIN + side + 10, side + 66), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    for row, (name, cells) in enumerate(zip(classes, counts, strict=True)):
        top, middle = 10 + CELL * row, CELL * row + CELL // 2
        draw.text((MARGIN - 8, 10 + middle), name[:12], "black", font, anchor="rm")
        draw.text((MARGIN + middle, side + 24), name[:4], "black", font, anchor="mm")
        for column, count in enumerate(cells):
            share, left = count / max(sum(cells), 1), MARGIN + CELL * column
            draw.rectangle(
                (left, top, left + CELL, top + CELL), tuple((255 + share * (INK - 255)).astype(int))
            )
            centre = (left + CELL // 2, top + CELL // 2)
            draw.text(centre, str(count), "white" if share > 0.55 else "black", font, anchor="mm")
    draw.text(
        (MARGIN + side // 2, side + 50), "Rows: true class. Columns: predicted.", "grey", font, anchor="mm"
    )
    return np.asarray(picture)
