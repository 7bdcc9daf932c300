"""Which runs are compared, on which samples, and in which clusters."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fer
from tests.commands import TINY_CNN, TINY_DATA, TINY_MLP, evaluate, metrics, predictions, train
from tests.data.test_ferplus import write_ferplus
from tests.files import fer2013_rows, sfew_rows, write_csv, write_sheet

SHORT = ("report.full=false", "ensemble=average")


def by_key(folder, run):
    keys = pd.read_csv(run / "samples.csv", dtype=str).set_index("id").key
    return predictions(folder).assign(key=lambda rows: rows.id.map(keys)).set_index("key")


def test_sfews_table_and_frames_join_on_the_frames_that_both_have(tmp_path, data_dir):
    frames = train(tmp_path, *TINY_CNN, "data=sfew_images", "data.size=16", f"data_dir={data_dir}")
    rows, lost = sfew_rows(), int(predictions(frames).id[0][-12:-4])
    rows[1 + lost][-1] = ""
    table = train(tmp_path, "model=mlc", f"data.path={write_sheet(tmp_path / 'gap.xlsx', rows)}")
    result, folder = evaluate(tmp_path, "ensemble=average", "report.models=1")
    assert "joined on the 34 test samples that they share. That leaves out 1 of sfew_images" in result.out
    (ensemble,) = folder.glob("*/ensemble.json")
    mixed, one, other = (
        by_key(*pair).filter(like="p_")
        for pair in [(ensemble.parent, frames), (frames, frames), (table, table)]
    )
    assert len(mixed) == 34
    pd.testing.assert_frame_equal(mixed, (one.loc[mixed.index] + other.loc[mixed.index]) / 2, atol=1e-7)
    assert (
        fer.evaluate(*SHORT, output_dir=tmp_path, members="shallow_cnn").table.test_accuracy[0]
        == metrics(frames)["test_accuracy"]
    )


def test_hard_and_soft_labels_join(tmp_path):
    write_ferplus(tmp_path)
    for soft in (False, True):
        run = train(tmp_path, *TINY_CNN, "data=ferplus", f"data_dir={tmp_path}", f"data.soft_labels={soft}")
    result, folder = evaluate(tmp_path, *SHORT)
    assert f"joined on the {metrics(run)['samples']['test']} test samples" in result.out
    assert len(json.loads(next(folder.glob("*/ensemble.json")).read_text())["members"]) == 2


def test_other_content_under_the_same_settings_stays_apart(tmp_path):
    rows = fer2013_rows()
    for name in ("one", "other"):
        rows[1][0] = str(len(name))  # one training label differs
        train(tmp_path, *TINY_CNN, "data=fer2013", f"data.path={write_csv(tmp_path / f'{name}.csv', rows)}")
    assert fer.evaluate(*SHORT, output_dir=tmp_path).table.data.nunique() == 2


@pytest.mark.parametrize(("kept", "groups"), [(54, 1), (40, 2)])
def test_a_run_that_holds_out_fewer_samples_is_never_compared_by_position(tmp_path, kept, groups):
    plain = train(tmp_path, *TINY_MLP, *TINY_DATA)
    warm = shutil.copytree(plain, tmp_path / "warm")
    (warm / "config.yaml").write_text(
        (plain / "config.yaml").read_text().replace("init_from: null", "init_from: x")
    )
    rows = predictions(plain)[:kept].iloc[::-1]
    rows.to_csv(warm / "predictions.csv", index=False)
    counts = metrics(plain)["samples"] | rows.split.value_counts().to_dict()
    (warm / "metrics.json").write_text(json.dumps(metrics(plain) | {"samples": counts}))
    found = fer.evaluate(*SHORT, output_dir=tmp_path)
    assert found.table.data.nunique() == groups
    assert [(one.only_first, one.only_second) for own in found.comparisons for one in own.differences] == [
        (0, 0)
    ] * (2 - groups)


def test_a_persons_pictures_count_as_one_without_the_data(tmp_path):
    for name in ("mlc", "svm"):
        run = train(tmp_path, f"model={name}", *TINY_DATA)
        samples, rows = pd.read_csv(run / "samples.csv", dtype=str), predictions(run)
        # The 28 test samples are of six people, one of whom also appears in a clip with no name.
        samples.loc[112:135, "person"] = (np.arange(24) // 4).astype(str)
        samples.loc[135:, "clip"] = "party"
        samples.to_csv(run / "samples.csv", index=False)
        columns = rows.filter(like="p_").columns
        rows[columns] = np.eye(7)[(columns.get_indexer("p_" + rows.label) + (name == "svm")) % 7]
        rows.to_csv(run / "predictions.csv", index=False)
    (found,) = fer.evaluate(*SHORT, output_dir=tmp_path).comparisons
    assert found.differences[0].p == pytest.approx(stats.binomtest(6, 6).pvalue)
    assert found.standings[0].interval == pytest.approx(
        tuple(stats.binomtest(6, 6).proportion_ci(method="wilson"))
    )
    assert found.group.clusters.unit == "person"
