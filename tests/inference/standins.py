"""A model and a detector simple enough that each test knows the right answer, and scenes for them."""

import json
from fractions import Fraction

import av
import cv2
import numpy as np
import onnx
import pandas as pd

from fer.imaging.boxes import Box
from fer.imaging.network import Detection, Network
from fer.imaging.network_of_format_1 import NetworkOfFormat1
from tests.commands import fer

RED, GREEN, BLUE = (220, 60, 60), (60, 220, 60), (60, 60, 220)
BOX = ["x", "y", "width", "height"]


def write_colour_model(path, classes=("red", "green", "blue"), embedding=False, **changes):
    """Its answer is the softmax of each channel's mean, over 32. Those means are its embedding."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        colours (uint8[n, 3, 16, 16] pixels) => (float[n, 3] probabilities) <float scale = {32}> {
            floats = Cast<to = 1>(pixels)
            means = ReduceMean<axes = [2, 3], keepdims = 0>(floats)
            logits = Div(means, scale)
            probabilities = Softmax(logits)
        }""")
    if embedding:
        model.graph.node.append(onnx.helper.make_node("Identity", ["means"], ["embedding"]))
        model.graph.output.append(onnx.helper.make_tensor_value_info("embedding", 1, ["n", 3]))
    about = {"classes": classes, "size": 16, "grey": False, "crop": [1, 1], "temperature": 1}
    about |= {"trained_on": "nothing", "format_version": 1} | changes
    onnx.helper.set_model_props(model, {"ferlab": json.dumps(about)})
    onnx.save(model, path)
    return path


def find_patches(monkeypatch):
    """Take YuNet's place, and call each bright patch of 10 to 300 pixels a face."""

    def look(_, picture):
        _, _, patches, _ = cv2.connectedComponentsWithStats((picture.max(axis=2) > 120).astype(np.uint8))
        return [
            Detection(Box(*box), 0.9, 0, 0) for *box, _ in patches[1:].tolist() if 10 <= max(box[2:]) <= 300
        ]

    for network in (Network, NetworkOfFormat1):
        monkeypatch.setattr(network, "__init__", lambda *_: None)
        monkeypatch.setattr(network, "look", look)


def scene(*patches, size=(320, 240)):
    """Each patch is x, y, side and colour."""
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    for x, y, side, colour in patches:
        picture[y : y + side, x : x + side] = colour
    return picture


def write_video(path, pictures, milliseconds=None, rotation=0, codec="libx264", **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=10)
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape[:2]
        if milliseconds:
            encoder.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if milliseconds:
                frame.pts, frame.time_base = milliseconds[number], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def predict(model, output, *arguments, status=0):
    """Return the rows, and what the command printed."""
    result = fer("predict", *arguments, "--output", output, *(["--model", model] if model else []))
    assert result.status == status, result.err
    return pd.read_json(output, lines=True) if output.suffix == ".jsonl" else pd.read_csv(output), result
