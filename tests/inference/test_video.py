"""Videos and a stand-in camera: the right frames, times and face numbers."""

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fer.inference import Face, Recogniser
from fer.inference.timeline import MAX_POINTS, Timeline
from tests.commands import assert_refused, fer
from tests.inference.standins import BOX, GREEN, RED, scene, write_video

WALK = [scene((20 + 4 * step, 30, 60, RED)) for step in range(30)]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.avi", {}), ("a.wmv", {}), ("a.ts", {}), ("a.h264", {}), ("a.mkv", {"live": "1"})],
)
def test_frames_and_times_with_or_without_a_count(predict, tmp_path, name, options):
    rows, _ = predict(write_video(tmp_path / name, WALK, **options), "--every", 3)
    assert rows["frame"].tolist() == list(range(0, 30, 3)) and set(rows["face"]) == {0}
    np.testing.assert_allclose(rows["time"], rows["frame"] / 10, atol=1e-3)
    np.testing.assert_allclose(rows["x"], 20 + 4 * rows["frame"], atol=2)


def test_a_frame_rate_of_zero(predict, tmp_path):
    path = write_video(tmp_path / "a.avi", WALK, codec="ffv1")
    content = bytearray(path.read_bytes())
    for start in (content.index(b"avih") + 8, content.index(b"strh") + 32):
        content[start : start + 4] = bytes(4)
    path.write_bytes(content)
    np.testing.assert_allclose(predict(path)[0]["time"], np.arange(30) / 25, atol=1e-3)


def test_a_varying_rate_is_kept_in_rows_and_annotated_video(predict, tmp_path):
    milliseconds = [0, 20, 40, 500, 530, 2500, 2510]
    rows, _ = predict(write_video(tmp_path / "a.mkv", WALK[:7], milliseconds), "--annotate", tmp_path)
    np.testing.assert_allclose(1000 * rows["time"], milliseconds)
    with av.open(str(tmp_path / "a.annotated.mp4")) as container:
        np.testing.assert_allclose([1000 * frame.time for frame in container.decode()], milliseconds)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_rotation_tag(predict, tmp_path, degrees):
    path = write_video(tmp_path / "a.mp4", [np.rot90(WALK[0], -degrees // 90)] * 2, rotation=degrees)
    np.testing.assert_allclose(predict(path)[0][BOX], [[20, 30, 60, 60]] * 2, atol=2)
    # OpenCV reads the tag on its own, which shows that the file means what this test thinks.
    assert cv2.VideoCapture(str(path)).read()[1][60, 50, 2] > 200


def test_faces_keep_their_numbers_through_short_gaps(predict, tmp_path):
    def frame(step):
        growing = [] if step in (5, 6, 7) else [(220 - 4 * step, 140, 40 + 2 * step, GREEN)]
        return scene((20 + 8 * step, 20, 60, RED), *growing)

    path = write_video(tmp_path / "a.mp4", [*map(frame, range(20)), *[scene()] * 15, WALK[0]])
    rows, result = predict(path, "--plot", tmp_path)
    assert set(rows["frame"]) == set(range(36))
    assert rows[rows["face"].isna()]["frame"].tolist() == list(range(20, 35))
    assert rows.groupby("face")["expression"].agg(set).tolist() == [{"red"}, {"green"}]
    assert "0.00–3.50" in result.out
    with Image.open(tmp_path / "a.expressions.png") as plot:
        assert plot.height > 500  # two panels


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_video_cut_short_is_named_and_its_start_written(predict, tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 90, (40, 96, 128, 3), dtype=np.uint8)
    path = write_video(tmp_path / name, list(noise), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    rows, result = predict(path, "--annotate", tmp_path, status=1)
    assert_refused(result, path, "not a whole video")
    assert 5 < len(rows) < 40 and (tmp_path / "a.annotated.mp4").exists()


def test_a_playlist_opens_nothing(model, tmp_path):
    write_video(tmp_path / "other.ts", WALK)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    assert_refused(fer("predict", tmp_path / "a.mp4", "--model", model, "--no-detect"), "not a whole video")


def test_the_api_and_a_time_limit(predict, model, tmp_path):
    path = write_video(tmp_path / "a.mp4", WALK)
    answers = [
        (frame.time, face.expression) for frame, (face,) in Recogniser(model).predict_video(path, every=20)
    ]
    assert answers == [(0, "red"), (2, "red")]
    assert len(predict(path, "--seconds", 0.45)[0]) == 5


@pytest.mark.parametrize("ending", ["interrupted", "unplugged"])
def test_a_camera_keeps_its_results_however_it_ends(predict, tmp_path, monkeypatch, ending):
    class Camera:
        def __init__(self, index):
            assert index == 2
            self.pictures = WALK[:6]

        def read(self):
            if self.pictures:
                return True, cv2.cvtColor(self.pictures.pop(0), cv2.COLOR_RGB2BGR)
            if ending == "interrupted":
                raise KeyboardInterrupt
            return False, None

        def release(self):
            released.append(self)

    released = []
    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    rows, result = predict("camera:2", "--annotate", tmp_path, status=int(ending == "unplugged"))
    assert rows["expression"].tolist() == ["red"] * 6 and rows["time"].is_monotonic_increasing
    assert ("Camera 2 gives no picture" in result.err) == (ending == "unplugged")
    assert released and (tmp_path / "camera2.annotated.mp4").exists()


@given(frames=st.integers(1, 3000), rate=st.floats(0.5, 120))
def test_a_timeline_stays_small_and_keeps_its_mean(frames, rate):
    timeline, shares = Timeline(), np.random.default_rng(frames).random(frames)
    for number, share in enumerate(shares):
        timeline.add(number / rate, [Face(0, (0, 0, 1, 1), 1, {"a": share, "b": 1 - share})])
    track = timeline.tracks[0]
    assert track.frames == frames and len(track.sums) <= MAX_POINTS + 20
    assert track.mean[0] == pytest.approx(shares.mean())


def test_sound_may_outlast_the_pictures_and_does_not_hide_a_cut(predict, tmp_path):
    noise = np.random.default_rng(0).integers(0, 90, (30, 96, 128, 3), dtype=np.uint8)
    with av.open(str(path := tmp_path / "a.mkv"), "w") as container:
        video = container.add_stream("libx264", rate=10, width=128, height=96)
        audio = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for tenth in range(50):
            sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), format="s16", layout="mono")
            sound.sample_rate, sound.pts = 8000, 800 * tenth
            container.mux(audio.encode(sound))
            if tenth <= len(noise):
                container.mux(video.encode(av.VideoFrame.from_ndarray(noise[tenth]) if tenth < 30 else None))
    assert len(predict(path)[0]) == 30
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    assert_refused(predict(path, status=1)[1], "of 5.0 seconds")


def test_a_second_run_passes_over_the_first_ones_files(predict, tmp_path):
    write_video(tmp_path / "a.mp4", WALK)
    first, second = (predict(tmp_path, "--annotate", tmp_path, "--plot", tmp_path)[0] for _ in range(2))
    assert second.equals(first)
