import numpy as np
import pandas as pd
import pytest

from fer.cli.reproduce import main
from fer.errors import FerError
from fer.evaluation.at_hand import DataAtHand
from fer.models.resnet50 import ResNet50ImageNet
from fer.models.vgg16 import VGG16ImageNet, VGG16VGGFace
from fer.runs.reader import Run
from fer.studies import wang
from tests.commands import assert_refused, finished, metrics, python, train
from tests.files import fer2013_rows, write_csv


def study_table(output_dir, name):
    newest = max(output_dir.glob("*evaluation*"))
    return pd.read_csv(next(newest.glob(f"tables/*-study_{name}.csv")), index_col=0, dtype=str)


def test_wang_resumes_what_stopped_and_skips_what_finished(tmp_path, data_dir):
    arguments = [
        "wang",
        f"output_dir={tmp_path}",
        f"data_dir={data_dir}",
        "report.full=false",
        "ensemble=none",
    ]
    main([*arguments, "--only", "mlc"])
    stopped, *others = folders = finished(tmp_path)
    stamps = [metrics(folder)["finished_at"] for folder in others]
    (stopped / "metrics.json").unlink()
    main([*arguments, "--only", "mlc"])
    assert len(folders) == 10 and finished(tmp_path) == folders
    assert [metrics(folder)["finished_at"] for folder in others] == stamps

    models, repeats = study_table(tmp_path, "all-models"), study_table(tmp_path, "mlc-repeats")
    random = [one for one in folders if "split: random" in (one / "config.yaml").read_text()]
    accuracy = f"{100 * np.mean([metrics(folder)['test_accuracy'] for folder in random]):.2f}"
    assert models.loc["mlc", "Random folds %"] == repeats.loc["0", "Random folds, test %"] == accuracy
    assert repeats["Random folds, test %"].nunique() > 2 and len(repeats) == 11
    assert models.loc["resnet_mini", "Folds by film %"] == "not measured"
    assert len(study_table(tmp_path, "mlp-table")) == 15
    page = (max(tmp_path.glob("*evaluation*")) / "report.html").read_text()
    assert "has figures, are not measured" in page and "was changed" not in page


def test_a_cell_of_the_mlp_table_is_what_a_run_of_that_length_scores(tmp_path, data_dir):
    folder = train(tmp_path, "model=mlp", "model.hidden=[20]", "model.steps=2000", f"data_dir={data_dir}")
    runs = {wang.row_of("mlp hidden=[20]", "random"): [Run.read(folder)]}
    chapter = wang.chapter(runs, DataAtHand(None, []), {})
    measured = [row[:4] for row in chapter.sections[-1].blocks[0].rows if row[3] != "not measured"]
    assert measured == [["mlp hidden=[20]", 2000, "23.28", f"{100 * metrics(folder)['test_accuracy']:.2f}"]]


def test_song_runs_whole_and_vggface_joins_once_its_file_exists(tmp_path, monkeypatch):
    for model in (VGG16ImageNet, VGG16VGGFace, ResNet50ImageNet):  # random weights need no download
        monkeypatch.setattr(model, "load_pretrained", lambda *_: None)
    write_csv(tmp_path / "fer2013/fer2013.csv", fer2013_rows(10))
    arguments = [
        "song",
        f"output_dir={tmp_path}",
        f"data_dir={tmp_path}",
        "report.full=false",
        "ensemble=none",
    ]
    arguments += ["trainer.max_epochs=1", "model.head=[8]", "model.widths=[4,8]"]
    main(arguments)
    lacking = study_table(tmp_path, "models")["Test %"] == "not measured"
    assert lacking[lacking].index.tolist() == ["vgg16_vggface", "vgg16_vggface fine-tuned"]
    assert (study_table(tmp_path, "ensembles")["Test %"] == "not measured").sum() == 5
    assert [len(pd.read_csv(folder / "history.csv")) for folder in finished(tmp_path)] == [1] * 6
    ranking = pd.read_csv(next(tmp_path.glob("*evaluation*/tables/*_ranking.csv")))
    assert sorted(ranking["Model"]) == sorted(lacking[~lacking].index)

    (tmp_path / "weights").mkdir()
    (tmp_path / "weights/vgg_face_dag.pth").touch()
    main(arguments)
    assert len(finished(tmp_path)) == 8
    page = (max(tmp_path.glob("*evaluation*")) / "report.html").read_text()
    assert "was changed by trainer.max_epochs=1 model.head=[8] model.widths=[4,8]." in page
    for name in ("models", "ensembles"):
        assert "not measured" not in study_table(tmp_path, name)["Test %"].tolist()
    inside = study_table(tmp_path, "models")[["95% from", "Paper %", "95% to"]].dropna().astype(float)
    held = sum(low <= paper <= high for low, paper, high in inside.to_numpy())
    assert f"{held} of the 4 models as written" in page
    for checkpoint in tmp_path.glob("*/*.ckpt"):  # over a gigabyte
        checkpoint.unlink()


@pytest.mark.parametrize("argument", ["model.hiden=[3]", "fold=2", "--only=vgg"])
def test_a_wrong_argument_is_refused(tmp_path, argument):
    with pytest.raises(FerError, match="this study"):
        main(["wang", f"output_dir={tmp_path}", argument])


def test_missing_data_gets_a_message(tmp_path):
    result = python("-m", "fer", "reproduce", "song", f"data_dir={tmp_path}", f"output_dir={tmp_path}")
    assert_refused(result, "fer download fer2013")
