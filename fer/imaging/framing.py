"""How a picture becomes the face that a network takes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

# YuNet's box is taller and narrower than FER-2013's faces. These shares of its width and height match them.
CROP = (1.15, 0.92)
TINY = 79  # pixels on the longer side; such a picture has no room for more than a face


@dataclass(frozen=True)
class Framing:
    """A run and its export store these fields as JSON, so that prediction frames faces as training did."""

    size: int
    grey: bool
    crop: tuple[float, float] | None = CROP  # shares of the detector's box; none for whole scenes
    crops_stay_whole: bool = False  # a picture of any size that one face fills is taken as it is
    largest_crop: int = TINY  # otherwise, only one up to this many pixels on its longer side
    drop: float = 0  # how far the crop's centre lies below the box's, as a share of the box's height
    level: bool = True  # turn each face until its eyes are level

    @classmethod
    def stored(cls, content: Mapping[str, Any]) -> Framing:
        """What format 1 does not say, it did not do."""
        known = {field.name: content[field.name] for field in fields(cls) if field.name in content}
        known["crop"] = content["crop"] and tuple(content["crop"])
        return cls(**{"largest_crop": 0, "level": False, **known})


# Where RAF-DB's aligned faces lie in YuNet's box: medians over its training split.
RAF_DB = Framing(100, grey=False, crop=(1.0, 0.85), largest_crop=100, drop=0.015)
