"""How a picture becomes the face that a network takes."""

from dataclasses import dataclass

from fer.imaging.boxes import CROP


@dataclass(frozen=True)
class Framing:
    """A run and its export store these fields as JSON, so that prediction frames faces as training did."""

    size: int
    grey: bool
    crop: tuple[float, float] | None = CROP  # shares of the detector's box; none for whole scenes
    crops_stay_whole: bool = False  # pictures that are already faces are taken as they are
