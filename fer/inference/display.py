"""Turns a video's stored frames into what a player shows."""

import functools

import av
import cv2
import numpy as np
from av.video.reformatter import ColorTrc, VideoReformatter

from fer.imaging.pictures import check_size

UNSPECIFIED, RESERVED_MATRIX = 2, 3  # among the colour tags of ITU-T H.273
HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
WIDE_TO_USUAL = np.array(  # linear light, from BT.2020's primaries to BT.709's
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
WHITE = 2**14  # the light of white paper, which leaves room in 16 bits for highlights
KNEE = 0.6  # of white; brighter light is compressed, so that a sunlit face keeps its features


class Player:
    def __init__(self, stream: av.VideoStream, name: object) -> None:
        self._decoder, self._name = stream.codec_context, name
        self._converter = VideoReformatter()  # making one costs more than converting a frame
        self._pixel_width = float(stream.sample_aspect_ratio or 1)
        # The container's shape of a pixel overrules the codec's, which alone can change midway.
        self._overruled = self._pixel_width != float(self._decoder.sample_aspect_ratio or 1)

    def show(self, frame: av.VideoFrame) -> np.ndarray:
        """Return upright RGB bytes with square pixels."""
        if not self._overruled and (frame.width, frame.height) == (self._decoder.width, self._decoder.height):
            self._pixel_width = float(self._decoder.sample_aspect_ratio or 1)
        width, curve = max(round(frame.width * self._pixel_width), 1), frame.color_trc
        check_size(self._name, width, frame.height)
        # FFmpeg refuses the reserved values that some cameras write, though it would not use them.
        frame.color_trc = frame.color_primaries = UNSPECIFIED
        if frame.colorspace == RESERVED_MATRIX:
            frame.colorspace = UNSPECIFIED
        picture: np.ndarray = self._converter.reformat(frame, width, format="rgb24", threads=1).to_ndarray()
        if frame.interlaced_frame:  # every other line is from a later moment
            picture = cv2.resize(picture[::2], (width, frame.height))
        if curve in HDR:
            light = cv2.transform(cv2.LUT(picture, _light_of(curve)), WIDE_TO_USUAL)
            picture = _shown_as()[light.astype(np.intp)]
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            picture = _turned(picture, *np.frombuffer(matrix, np.int32)[[0, 1, 3, 4]].tolist())
        return np.ascontiguousarray(picture)


def _turned(picture: np.ndarray, a: int, b: int, c: int, d: int) -> np.ndarray:
    """A display matrix shows the point (x, y) at (ax + cy, bx + dy)."""
    if abs(b) > abs(a):
        picture, a, d = cv2.transpose(picture), c, b
    flips = {(True, False): 1, (False, True): 0, (True, True): -1}
    return cv2.flip(picture, flips[a < 0, d < 0]) if min(a, d) < 0 else picture


@functools.cache
def _light_of(curve: int) -> np.ndarray:
    """The light of each stored byte, by the two curves of ITU-R BT.2100. White is 203 nits."""
    signal = np.linspace(0, 1, 256)
    if curve == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    return (nits / 203 * WHITE).clip(0, 2**16 - 1).round().astype(np.uint16)


@functools.cache
def _shown_as() -> np.ndarray:
    """The byte that an ordinary screen needs for each light."""
    light = np.arange(2**16) / WHITE
    above = (light - KNEE).clip(0)
    return (255 * (light - above + above / (1 + above / (1 - KNEE))) ** (1 / 2.4)).round().astype(np.uint8)
