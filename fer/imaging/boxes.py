"""Where a face is, and the crop of it that training and prediction share."""

from typing import NamedTuple

import numpy as np

# YuNet's box is taller and narrower than FER-2013's faces. These shares of its width and height match them.
CROP = (1.15, 0.92)
SMALLEST_PHOTO = 80  # pixels on its longer side; a smaller picture is a face crop
LARGEST_BLIND_CROP = 256  # up to this side, a picture in which no face is found is one too
TIGHT = 0.3  # the share of a face crop that its face's box covers, at least


class Box(NamedTuple):
    """In pixels of the upright picture. It may reach outside."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def overlap(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def rounded(self) -> tuple[int, int, int, int]:
        x, y = round(self.x), round(self.y)
        return x, y, round(self.x + self.width) - x, round(self.y + self.height) - y


def whole(picture: np.ndarray) -> Box:
    return Box(0, 0, picture.shape[1], picture.shape[0])


def is_face_crop(picture: np.ndarray, largest_face: Box | None) -> bool:
    side, frame = max(picture.shape[:2]), whole(picture)
    if largest_face is None:
        return side <= LARGEST_BLIND_CROP
    return side < SMALLEST_PHOTO or largest_face.overlap(frame).area >= TIGHT * frame.area


def crop_face(picture: np.ndarray, box: Box, shares: tuple[float, float] = CROP) -> np.ndarray:
    """Past the picture's edge its last pixels repeat, as they do in training's augmentation."""
    (across, down), width, height = box.centre, box.width * shares[0], box.height * shares[1]
    x, y, columns, rows = Box(across - width / 2, down - height / 2, width, height).rounded()
    wanted_rows = np.arange(y, y + max(rows, 1)).clip(0, picture.shape[0] - 1)
    wanted_columns = np.arange(x, x + max(columns, 1))
    return picture[wanted_rows].take(wanted_columns, axis=1, mode="clip")
