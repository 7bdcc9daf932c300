"""One film, however a phone, a camera or a screen recorder stored it, is the same film."""

import io
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import fer
from fer.inference.video import read_video
from tests.commands import assert_refused
from tests.inference.standins import BLUE, BOX, GREEN, RED, scene, write_video

SCENE, PLACE = scene((20, 30, 60, RED)), [20, 30, 60, 60]
WALK = [scene((20 + 4 * step, 30, 60, RED)) for step in range(30)]


def film(container, pictures, codec="libx264", **settings):
    """Add a track, and return its packets."""
    height, width = pictures[0].shape[:2]
    stream = container.add_stream(codec, rate=10, width=width, height=height)
    for name, value in settings.items():
        setattr(stream.codec_context, name, value)
    frames = [av.VideoFrame.from_ndarray(np.ascontiguousarray(one)) for one in pictures]
    return stream, (packet for frame in [*frames, None] for packet in stream.encode(frame))


def shown(path):
    return [frame.picture for frame in read_video(path)]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_each_display_matrix(predict, tmp_path, turns, mirrored):
    # FFmpeg documents the matrix as a turn counterclockwise, and then the flip.
    stored = np.rot90(SCENE[:, ::-1] if mirrored else SCENE, -turns)
    with av.open(path := tmp_path / "a.mp4", "w") as container:
        stream, packets = film(container, [stored] * 2)
        stream.set_display_rotation(90 * turns, hflip=mirrored)
        container.mux(list(packets))
    np.testing.assert_allclose(predict(path)[0][BOX], [PLACE] * 2, atol=2)


@pytest.mark.parametrize(
    ("name", "turned"), [("a.mp4", False), ("a.mp4", True), ("a.mkv", False), ("a.ts", False)]
)
def test_pixels_that_are_not_square(predict, tmp_path, name, turned):
    upright = np.rot90(SCENE, -1) if turned else SCENE
    with av.open(path := tmp_path / name, "w") as container:
        stream, packets = film(container, [upright[:, ::2]] * 3, sample_aspect_ratio=Fraction(2))
        stream.set_display_rotation(90 * turned)
        container.mux(list(packets))
    np.testing.assert_allclose(predict(path, "--annotate", tmp_path)[0][BOX], [PLACE] * 3, atol=2)
    assert cv2.VideoCapture(tmp_path / "a.annotated.mp4").read()[1].shape == SCENE.shape


@pytest.mark.parametrize(
    ("name", "codec", "form"), [("a.mp4", "png", "rgb24"), ("a.mkv", "mjpeg", "yuvj420p")]
)
def test_a_cover_is_not_the_film(predict, tmp_path, name, codec, form):
    with av.open(path := tmp_path / name, "w") as container:
        _, cover = film(container, [scene((0, 0, 200, BLUE), size=(640, 480))], codec, pix_fmt=form)
        _, packets = film(container, WALK)
        container.mux([*cover, *packets])
    rows, result = predict(path)
    assert rows["expression"].tolist() == ["red"] * 30 and "Warning" not in result.err


def test_of_several_tracks_the_default_is_read_and_the_others_are_mentioned(predict, tmp_path):
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        _, other = film(container, [scene((0, 0, 60, BLUE))] * 3)
        stream, packets = film(container, [SCENE] * 3)
        stream.disposition = av.stream.Disposition.default
        container.mux([*other, *packets])
    rows, result = predict(path)
    assert set(rows["expression"]) == {"red"} and "several video tracks" in result.err


def test_a_resolution_that_changes_midway(predict, tmp_path):
    larger, narrow = cv2.resize(SCENE, (960, 720)), SCENE[:, :160]
    parts = [write_video(tmp_path / "part.ts", [one] * 5).read_bytes() for one in (SCENE, larger, narrow)]
    (path := tmp_path / "a.ts").write_bytes(b"".join(parts))
    rows, _ = predict(path, "--annotate", tmp_path)
    np.testing.assert_allclose(rows["width"], np.repeat([60, 180, 60], 5), atol=4)
    np.testing.assert_allclose(rows["time"], np.arange(15) / 10, atol=1e-3)
    last = shown(tmp_path / "a.annotated.mp4")[-1]
    assert last.shape == SCENE.shape and np.ptp(np.flatnonzero(last[70, :, 0] > 120)) in range(58, 64)


def test_interlaced_video_shows_one_moment(predict, tmp_path):
    woven = SCENE.copy()
    woven[1::2] = scene((60, 30, 60, RED))[1::2]
    with av.open(path := tmp_path / "a.mts", "w", "mpegts") as container:
        container.mux(list(film(container, [woven] * 3, options={"x264-params": "tff=1"})[1]))
    np.testing.assert_allclose(predict(path)[0][BOX], [PLACE] * 3, atol=2)


def write_planes(path, form, values, **tags):
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", rate=10, width=64, height=64, pix_fmt=form)
        frame = av.VideoFrame(64, 64, form)
        for plane, value in zip(frame.planes, values, strict=True):
            np.frombuffer(plane, np.uint16 if "10" in form else np.uint8)[:] = round(value)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


def luma_and_chroma(rgb, red, blue):
    luma = np.dot([red, 1 - red - blue, blue], rgb)
    return np.array([luma, (rgb[2] - luma) / (2 - 2 * blue), (rgb[0] - luma) / (2 - 2 * red)])


SKIN = np.array([190, 140, 110])


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("matrix", "weights"), [(1, (0.2126, 0.0722)), (6, (0.299, 0.114))])
def test_colour_matrices_and_ranges(tmp_path, matrix, weights, full):
    values = luma_and_chroma(SKIN / 255, *weights)
    values = values * 255 + [0, 128, 128] if full else values * [219, 224, 224] + [16, 128, 128]
    path = write_planes(tmp_path / "a.mkv", "yuv420p", values, colorspace=matrix, color_range=1 + full)
    np.testing.assert_allclose(shown(path)[0][9, 9], SKIN, atol=3)


@pytest.mark.parametrize("curve", ["pq", "hlg"])
def test_hdr_looks_as_on_an_ordinary_screen(tmp_path, curve):
    to_wide = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]  # BT.2087
    nits = 203 * (to_wide @ (SKIN / 255) ** 2.4)
    if curve == "pq":
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        light = nits / 1000 * (np.dot([0.2627, 0.6780, 0.0593], nits) / 1000) ** (-0.2 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * light, 1) - 0.28466892) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), upper)
    values = luma_and_chroma(signal, 0.2627, 0.0593) * [876, 896, 896] + [64, 512, 512]
    tags = {
        "colorspace": 9,
        "color_primaries": 9,
        "color_trc": {"pq": 16, "hlg": 18}[curve],
        "color_range": 1,
    }
    path = write_planes(tmp_path / "a.mkv", "yuv420p10le", values, **tags)
    np.testing.assert_allclose(shown(path)[0][9, 9], SKIN, atol=9)


def test_an_annotated_copy_keeps_the_colours(predict, tmp_path):
    predict(write_video(tmp_path / "a.mp4", [SCENE] * 2), "--annotate", tmp_path)
    np.testing.assert_allclose(shown(tmp_path / "a.annotated.mp4")[0][60, 50], RED, atol=6)


def test_an_edit_list_hides_what_was_trimmed(predict, tmp_path):
    path = write_video(tmp_path / "a.mp4", WALK, [100 * (step - 12) for step in range(30)])
    rows, _ = predict(path)
    np.testing.assert_allclose(rows["x"], 20 + 4 * np.arange(12, 30), atol=2)
    np.testing.assert_allclose(rows["time"], np.arange(18) / 10, atol=1e-3)


def test_a_capture_that_starts_between_key_frames(predict, tmp_path):
    with av.open(path := tmp_path / "a.ts", "w") as container:
        container.mux(list(film(container, WALK, gop_size=10, max_b_frames=0)[1])[3:])
    np.testing.assert_allclose(predict(path)[0]["x"], 20 + 4 * np.arange(10, 30), atol=2)


def test_a_title_in_a_windows_code_page(predict, tmp_path):
    with av.open(path := tmp_path / "a.avi", "w") as container:
        container.metadata["title"] = "caf?"
        container.mux(list(film(container, WALK)[1]))
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert len(predict(path)[0]) == 30


@pytest.mark.parametrize(
    ("form", "name"),
    [("GIF", "a.gif"), ("WEBP", "a.webp"), ("PNG", "a.png"), ("AVIF", "a.avif"), ("GIF", "a.jpg")],
)
def test_an_animation_is_read_to_its_end(predict, model, tmp_path, form, name):
    first, *rest = map(Image.fromarray, WALK[:4])
    first.save(path := tmp_path / name, form, save_all=True, append_images=rest, duration=[100, 300, 50, 100])
    rows, _ = predict(path, "--annotate", tmp_path)
    np.testing.assert_allclose(rows["x"], [20, 24, 28, 32], atol=2)
    assert (
        rows["time"].tolist() == [0, 0.1, 0.4, 0.45] == fer.predict(path.read_bytes(), model)["time"].tolist()
    )
    assert len(shown(tmp_path / "a.annotated.mp4")) == 4


@pytest.mark.parametrize("name", ["a.tif", "a.heic"])
def test_each_page_is_a_picture(predict, tmp_path, name):
    first, *rest = (Image.fromarray(scene((20, 30, 60, colour))) for colour in (RED, GREEN, BLUE))
    first.save(tmp_path / name, save_all=True, append_images=rest)
    rows, _ = predict(tmp_path / name)
    assert rows["expression"].tolist() == ["red", "green", "blue"] and rows["frame"].tolist() == [0, 1, 2]


def test_content_counts_and_not_the_suffix(predict, model, tmp_path):
    content = write_video(tmp_path / "a.mp4", WALK).read_bytes()
    for name in ("a.jpg", "a.avi", "a.dat", "a"):
        (tmp_path / name).write_bytes(content)
        assert len(predict(tmp_path / name)[0]) == 30
    assert len(fer.predict(content, model)) == 30
    Image.fromarray(SCENE).save(photo := io.BytesIO(), "JPEG")
    (tmp_path / "photo.mov").write_bytes(photo.getvalue())
    assert "time" not in predict(tmp_path / "photo.mov")[0]
    (tmp_path / "a.mjpeg").write_bytes(photo.getvalue() * 3)
    assert len(predict(tmp_path / "a.mjpeg")[0]) == 3
    (tmp_path / "notes.txt").write_text("FFmpeg would play this as a terminal's screen.\n" * 99)
    assert_refused(predict(tmp_path / "notes.txt", status=1)[1], "format is unknown")


@pytest.mark.parametrize(
    ("name", "codec", "rate", "late"),
    [
        ("a.mp4", "aac", 44_100, 0),
        ("a.mov", "pcm_s16le", 8000, 0),
        ("a.ts", "ac3", 48_000, 0),
        ("a.mkv", "libopus", 48_000, 1),
    ],
)
def test_an_annotated_copy_keeps_the_sound_in_step(predict, tmp_path, name, codec, rate, late):
    """A beep starts at two seconds. The pictures may start later than the sound."""
    seconds = np.arange(4 * rate) / rate
    beep = (np.sin(2 * np.pi * 440 * seconds) * (seconds >= 2) / 2).astype(np.float32)
    with av.open(path := tmp_path / name, "w") as container:
        audio = container.add_stream(codec, rate=rate, layout="mono")
        packets = list(film(container, WALK)[1])
        for packet in packets:
            packet.pts, packet.dts = packet.pts + 10 * late, packet.dts + 10 * late
        sound = av.AudioFrame.from_ndarray(beep[None], "flt", "mono")
        sound.sample_rate, sound.pts = rate, 0
        packets += [*audio.encode(sound), *audio.encode()]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    assert predict(path, "--annotate", tmp_path, "--every", 2)[0]["time"][0] == pytest.approx(late, abs=0.03)
    with av.open(tmp_path / "a.annotated.mp4") as copy:
        heard = np.concatenate([frame.to_ndarray()[0] for frame in copy.decode(audio=0)])
        assert copy.streams.video[0].start_time / 90_000 == pytest.approx(late, abs=0.03)
    assert np.argmax(abs(heard) > 0.1) / 48_000 == pytest.approx(2, abs=0.03)
    assert len(heard) / 48_000 == pytest.approx(4, abs=0.1)
