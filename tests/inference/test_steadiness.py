"""Smoothing, and the numbers that people keep."""

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageOps

import fer
from fer.imaging.network import Network
from fer.inference import Face, Recogniser
from fer.inference.frames import Frame
from fer.inference.smoothing import smoothed
from fer.inference.tracking import Sighting, Tracker
from tests.inference.standins import GREEN, RED, scene, write_colour_model, write_video


def steadied(shares, rate):
    frames = [
        (Frame(None, number, number / rate), [Face(0, (0, 0, 1, 1), 1, dict(zip("abc", row, strict=True)))])
        for number, row in enumerate(shares)
    ]
    answers = list(smoothed(frames, 0.4))
    assert [frame.number for frame, _ in answers] == list(range(len(shares)))
    return [face for _, (face,) in answers]


@given(seed=st.integers(0, 10**6), rate=st.sampled_from([25, 30, 60]))
def test_level_expressions_do_not_take_turns(seed, rate):
    shares = np.random.default_rng(seed).dirichlet([40, 40, 30], 50)
    faces = steadied(shares, rate)
    shown = np.array([face.expression for face in faces])
    assert (shown[1:] != shown[:-1]).sum() <= 2 < np.count_nonzero(np.diff(shares.argmax(axis=1)))
    wanted = pd.DataFrame(shares).rolling(2 * int(0.2 * rate) + 1, center=True, min_periods=1).mean()
    np.testing.assert_allclose([list(face.probabilities.values()) for face in faces], wanted)
    assert all(
        face.doubt for face in faces if face.probabilities[face.expression] < max(face.probabilities.values())
    )


@pytest.mark.parametrize("rate", [6, 10, 24, 60, 240])
def test_half_a_second_shows_on_time_at_any_rate(rate):
    shares = np.repeat([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.8, 0.1, 0.1]], [rate, rate // 2, rate], axis=0)
    faces = steadied(shares, rate)
    frames = np.flatnonzero([face.expression == "b" for face in faces])
    np.testing.assert_allclose(
        [frames[0] / rate, (frames[-1] + 1) / rate], [1, 1.5], atol=1.01 * max(1 / rate, 0.07)
    )
    assert max(face.probabilities["b"] for face in faces) == pytest.approx(0.8)


def test_half_a_second_shows_even_with_a_slight_lead():
    shares = np.repeat([[0.9, 0.05, 0.05], [0.4, 0.52, 0.08], [0.9, 0.05, 0.05]], [25, 12, 25], axis=0)
    assert steadied(shares, 25)[30].expression == "b"


def test_a_pose_near_its_limit_does_not_flicker():
    yaws = np.r_[np.tile([48, 48, 48, 42, 42, 42], 8), [10] * 20]
    faces = [
        Face(0, (0, 0, 1, 1), 1, {"a": 1}, 179 * (-1) ** at, yaw, ("in profile",) * int(yaw > 45))
        for at, yaw in enumerate(yaws)
    ]
    found = [
        one
        for _, (one,) in smoothed(((Frame(None, at, at / 25), [one]) for at, one in enumerate(faces)), 0.4)
    ]
    assert [face.doubt for face in found[:45] + found[55:]] == ["in profile"] * 45 + [""] * 13
    assert all(abs(face.yaw - 45) < 1 and abs(face.roll) > 179 for face in found[5:40])


def test_a_slight_lead_that_lasts_is_shown():
    faces = steadied(np.repeat([[0.5, 0.45, 0.05], [0.45, 0.5, 0.05]], 50, axis=0), 25)
    assert {face.expression for face in faces[90:]} == {"b"} and faces[60].doubt == "no clear winner"


def test_raw_frames_are_the_answers_for_pictures(predict, model, tmp_path):
    path = write_video(tmp_path / "a.mp4", [scene((40, 30, 80, colour)) for colour in [RED, RED, GREEN] * 4])
    frames = [frame.picture for frame, _ in Recogniser(model).predict_video(path)]
    wanted = fer.predict(frames, model, detect=False).filter(like="p_")
    np.testing.assert_allclose(predict(path, "--no-detect", "--raw")[0].filter(like="p_"), wanted)
    assert set(predict(path, "--no-detect")[0]["expression"]) == {"red"}


def test_a_face_that_comes_or_goes_between_two_searches_is_in_every_frame(
    patch_finder, tmp_path, monkeypatch
):
    def look(network, picture):
        searches.append(picture.shape[:2] == (240, 320))
        return usual(network, picture)

    searches, usual = [], Network.look
    monkeypatch.setattr(Network, "look", look)
    model = write_colour_model(tmp_path / "m.onnx", level=True)
    pictures = [
        scene((20 + step, 30, 60, RED), *[(200, 99, 50, GREEN)] * (10 <= step < 23)) for step in range(60)
    ]
    rows = fer.predict(write_video(tmp_path / "a.mkv", pictures, range(0, 2400, 40)), model)
    assert rows[rows["face"] == 1]["frame"].tolist() == list(range(10, 23)) and sum(searches) < 30
    np.testing.assert_allclose(rows[rows["face"] == 0]["x"].astype(int), 20 + np.arange(60), atol=2)


def portrait(person):
    """A bright pattern, which the stand-in detector takes for a face."""
    blotches = np.random.default_rng(person).integers(140, 256, (5, 5, 3), dtype=np.uint8)
    return cv2.resize(blotches, (60, 60))


def numbers(model, *shots, rate=10):
    """Each shot lists who is where. Return each frame's numbers, from left to right."""
    pictures = [scene(size=(400, 200)) for _ in shots]
    for picture, shot in zip(pictures, shots, strict=True):
        for person, x in shot:
            picture[40:100, x : x + 60] = portrait(person)
    frames = (Frame(picture, number, number / rate) for number, picture in enumerate(pictures))
    answers = Recogniser(model).follow(frames)
    return [[face.number for face in sorted(faces, key=lambda face: face.box)] for _, faces in answers]


@pytest.mark.usefixtures("patch_finder")
class TestNumbers:
    @pytest.mark.parametrize("pause", [0, 3])
    def test_ten_people_in_one_spot(self, model, pause):
        shots = [shot for person in range(10) for shot in [[(person, 100)]] * 5 + [[]] * pause]
        assert [one for frame in numbers(model, *shots) for one in frame] == np.repeat(range(10), 5).tolist()

    def test_a_return_after_another_has_been_there_and_in_another_place(self, model):
        shots = [[(0, 100)]] * 8 + [[(1, 100)]] * 8 + [[]] * 20 + [[(1, 20), (0, 300)]] * 8
        assert numbers(model, *shots)[::14] == [[0], [1], [], [1, 0]]

    def test_nobody_is_remembered_for_long(self, model):
        assert numbers(model, [(0, 100)], *[[]] * 11, [(0, 100)], rate=1)[-1] == [1]

    @pytest.mark.parametrize("turn_back", [False, True])
    def test_two_who_meet_and_pass_or_turn_back(self, model, turn_back):
        places = [*range(20, 171, 15), *(range(155, 19, -15) if turn_back else range(185, 321, 15))]
        found = numbers(model, *([(0, x), (1, 340 - x)] for x in places))
        assert found[-1] == (found[0] if turn_back else found[0][::-1])

    def test_one_badly_seen_frame_makes_no_stranger(self, model):
        shots = [[(0, 100)]] * 5 + [[(1, 100)]] + [[(0, 100)]] * 5
        assert numbers(model, *shots, rate=25) == [[0]] * 11

    def test_a_lamp_that_is_switched_on_keeps_the_number(self, model):
        picture = scene()
        picture[40:100, 200:260] = portrait(0)
        lit = [(picture * (0.8 if step < 20 else 1)).astype(np.uint8) for step in range(40)]
        answers = Recogniser(model).follow(Frame(one, step, step / 25) for step, one in enumerate(lit))
        assert [face.number for _, (face,) in answers] == [0] * 40

    def test_a_new_resolution_keeps_the_number(self, model):
        small = scene()
        small[40:100, 200:260] = portrait(0)
        frames = [Frame(cv2.resize(small, None, fx=scale, fy=scale), scale, scale / 10) for scale in (1, 3)]
        assert [face.number for _, (face,) in Recogniser(model).follow(frames)] == [0, 0]


def people_in(shots):
    """Each shot lists places in face sizes, looks as points on a line, and whether they are blurred."""
    tracker, found = Tracker(), set()
    for at, shot in enumerate(shots):
        seen = [Sighting(at / 25, place, 1, np.array([look]), 0.9, blurred) for place, look, blurred in shot]
        found.update(tracker.update(seen, at / 25))
    return len(found)


@pytest.mark.parametrize(("look", "blurred", "people"), [(1.1, True, 1), (1.1, False, 2), (2, True, 2)])
def test_losing_focus_starts_no_new_person(look, blurred, people):
    assert people_in([[(0, 0, False)]] * 20 + [[(0, look, blurred)]] * 20) == people


def test_a_face_that_a_passers_shoulder_half_covers_starts_no_new_person():
    def shot(gap):
        return [(-gap / 2, 9, False), *[(gap / 2, 1.8 * (abs(gap) < 1.7), False)] * int(abs(gap) > 1.3)]

    assert people_in(map(shot, np.linspace(-4, 4, 40))) == 2


def test_a_real_portrait_keeps_its_number_in_a_joined_recording(real_data, tmp_path):
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as image:
        sizes = [
            np.asarray(ImageOps.pad(image, (16 * unit, 9 * unit), color="slategray")) for unit in (20, 40)
        ]
    content = b"".join(write_video(tmp_path / "part.ts", [one] * 12).read_bytes() for one in sizes)
    assert fer.predict(content, data_dir=real_data)["face"].tolist() == [0] * 24
