"""The examples in docs/contributing.md work as they stand."""

import re

import pandas as pd
from PIL import Image

from fer.data.synthetic import generate
from tests.commands import ROOT, metrics, train


def test_a_model_and_a_data_set_take_two_files_each(tmp_path, monkeypatch):
    for block in re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/contributing.md").read_text(), re.DOTALL):
        if named := re.search(r"^# (\S+\.(py|yaml))$", block, re.MULTILINE):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(block)
    (tmp_path / "my_faces").mkdir()
    for number, face in enumerate(generate(60).images):
        Image.fromarray(face[0]).save(tmp_path / f"my_faces/p{number // 4}_{'ab'[number % 2]}_{number}.png")
    monkeypatch.syspath_prepend(tmp_path)
    job = ("model=my_net", "data=my_faces", f"data_dir={tmp_path}", "--config-dir", tmp_path / "my_conf")
    run = train(tmp_path, *job)
    assert (metrics(run)["model"], metrics(run)["data"]) == ("my_net", "my_faces")
    assert (
        pd.read_csv(run / "samples.csv").dropna(subset="split").groupby("person").split.nunique().max() == 1
    )
