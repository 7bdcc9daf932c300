"""`fer predict` on files and folders: its rows, its outputs and its refusals."""

import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PIL import Image

from fer.inference.colours import COLOURS
from tests.commands import ROOT, assert_refused, fer, python
from tests.inference import standins
from tests.inference.standins import BLUE, BOX, GREEN, RED, scene, write_colour_model, write_video


def save(path, *patches, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene(*patches or [(40, 30, 80, RED)], **options)).save(path, "PNG")
    return path


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_row_for_each_face_and_one_for_none(model, patch_finder, tmp_path, suffix):
    two, none = save(tmp_path / "a.png", (0, 0, 40, BLUE), (99, 99, 70, GREEN)), tmp_path / "b.png"
    Image.new("RGB", (1, 1)).save(none)
    rows, result = standins.predict(model, tmp_path / "new" / f"rows{suffix}", two, none)
    header = (
        "source,frame,face,x,y,width,height,detection_score,expression,p_red,p_green,p_blue,roll,yaw,doubt"
    )
    assert ",".join(rows.columns) == header
    assert rows[["face", *BOX]][:2].to_numpy().tolist() == [[0, 99, 99, 70, 70], [1, 0, 0, 40, 40]]
    assert rows.iloc[2, :2].tolist() == [str(none), 0] and rows.iloc[2, 2:].isna().all()
    assert "green" in result.out and "no face" in result.out


def test_faces_of_every_size_are_found_once(predict, tmp_path):
    patches = [(100, 100, 1800, RED), (2000, 200, 700, GREEN), (2900, 1900, 40, BLUE)]
    rows, _ = predict(save(tmp_path / "a.png", *patches, size=(3000, 2000)))
    assert rows["expression"].tolist() == ["red", "green", "blue"]
    np.testing.assert_allclose(rows["width"], [1800, 700, 40], rtol=0.05)


def test_other_faces_and_pictures_do_not_change_an_answer(predict, tmp_path):
    alone, _ = predict(save(tmp_path / "a.png"))
    save(tmp_path / "b.png", (40, 30, 80, RED), (200, 100, 50, BLUE))
    together, _ = predict(tmp_path)
    assert (together.filter(like="p_")[:2].to_numpy() == alone.filter(like="p_").to_numpy()).all()


def test_folders_are_taken_as_desktops_leave_them(predict, tmp_path):
    wanted = [save(tmp_path / name) for name in ("DCIM/100/IMG_1.JPG", "trip.jpg/b.png")]
    for name in ("._a.jpg", ".Trash/a.jpg", "__MACOSX/a.jpg", "@eaDir/a.jpg", "Thumbs.db", "IMG_1.AAE"):
        save(tmp_path / name).write_bytes(b"clutter")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert predict(tmp_path)[0]["source"].tolist() == list(map(str, wanted))


def test_broken_files_are_named_and_the_rest_written(predict, tmp_path):
    good = save(tmp_path / "good.png")
    broken = {"cut.png": good.read_bytes()[:200], "empty.jpg": b"", "text.mp4": b"not a video"}
    for name, content in broken.items():
        (tmp_path / name).write_bytes(content)
    rows, result = predict(tmp_path, tmp_path / "gone.jpg", status=1)
    assert_refused(result, *broken, "gone.jpg", "Replace or delete it")
    assert rows["source"].tolist() == [str(good)]
    assert predict(tmp_path / "empty.jpg", status=1)[0].equals(rows)  # no result replaces none


def test_names_stay_text(patch_finder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("=1+1.png", "@a,\n.png", os.fsdecode(b"caf\xe9.png")):
        save(tmp_path / name)
    model = write_colour_model(tmp_path / "m.onnx", classes=["-red", "green", "blue"])
    rows, _ = standins.predict(model, tmp_path / "rows.csv", ".")
    assert rows["source"].tolist() == ["'=1+1.png", "'@a,\n.png", "caf\\udce9.png"]
    assert set(rows["expression"]) == {"'-red"}


def test_annotated_pictures_never_replace_an_input_or_each_other(predict, model, tmp_path):
    inputs = {path: path.read_bytes() for path in (save(tmp_path / "a.png"), save(tmp_path / "a.jpg"))}
    predict(tmp_path, "--annotate", tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.annotated.*")) == [
        "a.annotated.jpg",
        "a_2.annotated.jpg",
    ]
    label = np.asarray(Image.open(tmp_path / "a.annotated.jpg"))[17:29, 42:100]
    np.testing.assert_allclose(
        np.median(label, axis=(0, 1)), list(bytes.fromhex(COLOURS["angry"][1:])), atol=45
    )
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.png")
    for option in (
        ("--annotate", tmp_path),
        ("--output", tmp_path / "a.png"),
        ("--output", tmp_path / "link.csv"),
    ):
        named = (*inputs, tmp_path / "a.annotated.jpg")
        assert_refused(fer("predict", *named, "--model", model, *option), "is an input")
    assert all(path.read_bytes() == content for path, content in inputs.items())


def test_wrong_models_and_options_are_refused(model, tmp_path):
    picture = save(tmp_path / "a.png")
    newer = write_colour_model(tmp_path / "newer.onnx", format_version=99)
    misfit = write_colour_model(tmp_path / "misfit.onnx", classes=["one"])
    for arguments, phrase in (
        (("--model", picture), "fer export"),
        (("--model", tmp_path), "fer export"),
        (("--model", misfit), "damaged"),
        (("--model", newer), "Upgrade"),
        (("--model", tmp_path / "gone.onnx"), "gone.onnx"),
        (("--output", tmp_path / "a.xlsx"), ".csv or .jsonl"),
        (("--every", "0"), "above 0"),
        (("--smooth", "-1"), "seconds from 0"),
        (("--window", "5"), "--summary"),
    ):
        assert_refused(fer("predict", picture, "--no-detect", *arguments), phrase)


def test_it_imports_no_training_library_and_reports_to_nobody(model, tmp_path):
    save(tmp_path / "a.png")
    write_video(tmp_path / "a.mp4", [scene()] * 2)
    arguments = [
        "predict",
        tmp_path,
        "--model",
        model,
        "--no-detect",
        "--annotate",
        tmp_path,
        "--summary",
        tmp_path,
        "--plot",
        tmp_path,
    ]
    script = """import os, sys, fer.cli
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = {}
sys.addaudithook(lambda event, about: event == "import" and seen.setdefault(about[0], dict(os.environ)))
fer.cli.main()
assert not {"torch", "hydra", "pandas", "pydantic", "scipy", "onnx"} & set(sys.modules)
assert seen["onnxruntime"]["ORT_DISABLE_TELEMETRY"] == "1" and "ORT_DISABLE_TELEMETRY" not in os.environ
"""
    result = python("-c", script, *arguments)
    assert result.status == 0, result.err


def test_an_install_for_prediction_says_what_training_lacks():
    script = "import sys, fer.cli; sys.modules['hydra'] = None; fer.cli.main(['train'])"
    assert_refused(python("-c", script), "needs hydra", "with its dependencies")


def test_a_provider_that_is_absent_or_fails_to_start_is_refused(model, tmp_path, monkeypatch):
    arguments = ("predict", save(tmp_path / "a.png"), "--model", model, "--no-detect", "--provider", "cuda")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    assert_refused(fer(*arguments), "cuda", "onnxruntime-gpu")

    def session_on_the_cpu(content, options, providers):
        asked.extend(providers)
        return session(content, options, ["CPUExecutionProvider"])

    asked, session = [], onnxruntime.InferenceSession
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    monkeypatch.setattr(onnxruntime, "InferenceSession", session_on_the_cpu)
    assert_refused(fer(*arguments), "cuda", "cuDNN")
    assert asked == ["CUDAExecutionProvider"]


def test_embeddings_follow_the_other_columns_or_need_a_newer_export(predict, model, tmp_path):
    picture, newer = save(tmp_path / "a.png"), write_colour_model(tmp_path / "new.onnx", embedding=True)
    rows, _ = standins.predict(newer, tmp_path / "rows.csv", picture, "--embeddings")
    assert list(rows.columns[-4:]) == ["doubt", "e_0", "e_1", "e_2"]
    np.testing.assert_allclose(rows.iloc[0, -3:].astype(float), RED, atol=8)
    assert_refused(fer("predict", picture, "--model", model, "--embeddings"), model, "Export its run again")


def start(model, *arguments, **environment):
    command = [sys.executable, "-m", "fer", "predict", "--no-detect", "--model", model, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, **pipes)


def test_two_commands_on_one_output_leave_one_whole_file(model, tmp_path):
    videos = [write_video(tmp_path / f"{count}.mp4", [scene(size=(32, 32))] * count) for count in (600, 700)]
    for process in [start(model, video, "--output", tmp_path / "rows.csv") for video in videos]:
        assert not process.communicate()[1].count(b"Error") and process.returncode == 0
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert set(rows["source"]) == {str(tmp_path / f"{len(rows)}.mp4")}
    assert rows["frame"].tolist() == list(range(len(rows))) and len(list(tmp_path.iterdir())) == 3


def test_a_reader_that_stops_early_as_head_does(model, tmp_path):
    with start(model, save(tmp_path / "a.png"), "--output", tmp_path / "rows.csv") as process:
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 0
    assert len(pd.read_csv(tmp_path / "rows.csv")) == 1


def test_a_console_with_a_windows_code_page(model, tmp_path):
    picture, video = save(tmp_path / "写真.png"), write_video(tmp_path / "видео.mp4", [scene()] * 2)
    process = start(model, picture, video, "--output", tmp_path / "rows.csv", PYTHONIOENCODING="cp437")
    printed, complaints = process.communicate()
    assert process.returncode == 0 and not complaints and rb"\u5199\u771f.png" in printed
    assert pd.read_csv(tmp_path / "rows.csv")["source"][0] == str(picture)
