"""Describes the service in OpenAPI 3.1, with the classes of the model that it runs."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fer.inference.rows import columns
from fer.server import limits

type Schema = dict[str, Any]

FIELDS = {
    "source": ("string", "The uploaded file's name, or `picture`."),
    "frame": ("integer", "Always 0."),
    "face": ("integer", "0 is the largest."),
    "x": ("integer", "The box's left edge, in pixels of the upright picture."),
    "y": ("integer", "The box's top edge."),
    "width": ("integer", "The box's width."),
    "height": ("integer", "The box's height."),
    "detection_score": (["number", "null"], "From 0 to 1."),
    "expression": ("string", "The likeliest class."),
    "roll": (["number", "null"], "Degrees that the head leans clockwise."),
    "yaw": (["number", "null"], "Degrees, roughly, that it is turned towards the picture's right."),
    "doubt": ("string", "Empty, or why the answer is weak."),
}
REFUSALS = {
    "400": "The request holds no whole picture, or more than one.",
    "403": "It comes from another site's page, or names another host.",
    "408": f"The picture did not arrive within {limits.UPLOAD_SECONDS} seconds.",
    "413": f"It has more than {limits.MOST_MEGABYTES} MB, or {limits.MOST_MEGAPIXELS} megapixels.",
    "503": f"{limits.MOST_CALLERS} other callers are being served.",
}
TEXT, INTEGER = {"type": "string"}, {"type": "integer"}
FILE = {"type": "string", "format": "binary"}


def describe_service(classes: Sequence[str]) -> Schema:
    fields = FIELDS | {f"p_{name}": ("number", f"The probability of {name}.") for name in classes}
    face = {
        name: {"type": fields[name][0], "description": fields[name][1]} for name in columns(classes, False)
    }
    face["expression"]["enum"] = list(classes)
    answer = _object(width=INTEGER, height=INTEGER, faces={"type": "array", "items": _object(**face)})
    bodies = {"application/octet-stream": FILE, "image/*": FILE, "multipart/form-data": _object(picture=FILE)}
    predict = _operation("predict", "Find the faces in one picture, and name their expressions.", answer)
    predict["requestBody"] = {
        "required": True,
        "content": {kind: {"schema": s} for kind, s in bodies.items()},
    }
    predict["responses"] |= {status: _json(cause, _object(error=TEXT)) for status, cause in REFUSALS.items()}
    colours = {"type": "array", "items": _object(name=TEXT, colour=TEXT, ink=TEXT)}
    model = _object(classes=colours, most_megabytes=INTEGER)
    return {
        "openapi": "3.1.0",
        "info": {"title": "ferlab", "version": version("ferlab")},
        "paths": {
            "/predict": {"post": predict},
            "/health": {"get": _operation("health", "Say that the model is loaded.", _object(status=TEXT))},
            "/model": {"get": _operation("model", "List the classes, with their colours.", model)},
        },
    }


def _operation(name: str, summary: str, answer: Schema) -> Schema:
    return {"operationId": name, "summary": summary, "responses": {"200": _json("The answer.", answer)}}


def _json(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}
