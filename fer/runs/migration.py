"""What format 1 left unsaid."""

from typing import Any

from fer.imaging.framing import CROP


def data_as_trained(config: dict[str, Any]) -> list[dict[str, Any]]:
    """The `data` settings that may give a stored run's samples. Its fingerprint tells which did.

    Format 1 levelled no face, knew no people by name, and took a folder for all crops or all photos.
    """
    if config.get("name") not in ("folder", "sfew_faces") or "level" in config:
        return [config]
    if config["name"] == "sfew_faces":
        return [config | {"level": False}]
    kinds = ["crops", "photos"] if config["pictures"] == "auto" else [config["pictures"]]
    return [config | {"level": False, "people": "none", "pictures": kind} for kind in kinds]


def framing_of_format_1(config: dict[str, Any], from_data: dict[str, Any] | None) -> dict[str, Any] | None:
    """How its pictures became faces. For the user's own pictures, only the data can tell."""
    faces = {"size": 48, "grey": True, "crop": CROP}
    frames = faces | {"size": config.get("size"), "grey": False}
    known = dict.fromkeys(("fer2013", "ferplus", "synthetic"), faces)
    known |= {"sfew_faces": frames, "sfew_images": frames | {"crop": None}}
    if from_data and config["name"] not in known:
        return {key: from_data[key] for key in (*faces, "crops_stay_whole")}
    return known.get(config["name"])
