"""Writes a HEIC file box by box, since pi-heif only reads them."""

import struct
import tempfile
from pathlib import Path

import av

from tests.inference.standins import write_video


def box(kind, *parts, version=None):
    body = (b"" if version is None else bytes([version, 0, 0, 0])) + b"".join(parts)
    return struct.pack(">I4s", len(body) + 8, kind) + body


def write_heic(path, picture, quarter_turns=0):
    """A viewer turns the picture anticlockwise by `quarter_turns`."""
    with tempfile.TemporaryDirectory() as scratch:
        clip = write_video(Path(scratch, "frame.mp4"), [picture], codec="libx265")
        with av.open(str(clip)) as container:
            config, coded = container.streams.video[0].codec_context.extradata, bytes(next(container.demux()))
    kind = box(b"ftyp", b"heic", bytes(4), b"mif1heic")
    properties = (
        box(b"hvcC", config),
        box(b"ispe", struct.pack(">II", *picture.shape[1::-1]), version=0),
        box(b"irot", bytes([quarter_turns])),
    )

    def meta(offset):
        return box(
            b"meta",
            box(b"hdlr", bytes(4), b"pict", bytes(13), version=0),
            box(b"pitm", struct.pack(">H", 1), version=0),
            box(b"iloc", struct.pack(">BBHHHHII", 0x44, 0, 1, 1, 0, 1, offset, len(coded)), version=0),
            box(b"iinf", b"\0\1", box(b"infe", b"\0\1\0\0hvc1\0", version=2), version=0),
            box(
                b"iprp",
                box(b"ipco", *properties),
                box(b"ipma", struct.pack(">IHBBBB", 1, 1, 3, 0x81, 2, 0x83), version=0),
            ),
            version=0,
        )

    path.write_bytes(kind + meta(len(kind + meta(0)) + 8) + box(b"mdat", coded))
