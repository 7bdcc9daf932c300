"""The wheel, in an environment of its own outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

from matplotlib.cbook import get_sample_data

from tests.commands import ROOT, TINY_CNN, TINY_DATA

SOURCES = ("fer", "conf", "pyproject.toml", "README.md", "LICENSE")


def run(*command, cwd):
    apart = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=apart, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_holds_everything_and_its_commands_work(tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    for name in SOURCES:  # a build leaves files behind, and would pick up stale ones
        (ROOT / name).copy_into(source)
    for cache in list(source.rglob("__pycache__")):
        shutil.rmtree(cache)
    wanted = {f"fer/{path.relative_to(source / 'fer').as_posix()}" for path in source.glob("fer/**/*.*")}
    wanted |= {f"fer/{path.relative_to(source).as_posix()}" for path in source.glob("conf/**/*.*")}
    pip = (sys.executable, "-m", "pip")
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", source, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    shutil.rmtree(source)
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == wanted

    run(sys.executable, "-m", "venv", "--without-pip", environment, cwd=tmp_path)
    run(*pip, "--python", environment, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    # The dependencies are borrowed, as they take gigabytes. A folder added so brings no editable install.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(
        environment / "bin/python", "-c", "import fer.conf as c; print(c)", cwd=tmp_path
    )

    fer = environment / "bin/fer"
    run(fer, "train", *TINY_CNN, *TINY_DATA, cwd=tmp_path)
    (folder,) = (tmp_path / "outputs").iterdir()
    assert "report.html" in run(fer, "evaluate", cwd=tmp_path)
    run(fer, "export", folder, "--output", "own.onnx", cwd=tmp_path)
    portrait = get_sample_data("grace_hopper.jpg", asfileobj=False)
    for name, model in (("shipped.csv", ()), ("own.csv", ("--model", "own.onnx"))):
        run(fer, "predict", portrait, "--no-detect", "--output", name, *model, cwd=tmp_path)
        assert len((tmp_path / name).read_text().splitlines()) == 2
