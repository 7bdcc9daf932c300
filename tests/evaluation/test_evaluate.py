import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar

import fer as ferlab
from tests import commands
from tests.commands import (
    TINY_CNN,
    TINY_MLP,
    assert_refused,
    fer,
    finished,
    metrics,
    predictions,
    probabilities,
    train,
)
from tests.files import fer2013_rows, write_csv

TABLE = ("data=synthetic", "data.count=280")


def evaluate(output_dir, *overrides):
    return commands.evaluate(output_dir, "report.full=false", *overrides)


def ensembles(folder):
    return {path.parent: json.loads(path.read_text()) for path in folder.glob("*/ensemble.json")}


def only_ensemble(output_dir, *overrides):
    ((folder, description),) = ensembles(evaluate(output_dir, *overrides)[1]).items()
    return folder, description


@pytest.fixture(scope="module")
def trained(tmp_path_factory, data_dir):
    folder = tmp_path_factory.mktemp("trained")
    for model in (("model=mlc",), TINY_MLP):
        sweep = ("-m", *model, "fold=0,1,2,3,4", f"data_dir={data_dir}", f"output_dir={folder / 'folds'}")
        assert fer("train", *sweep).status == 0
    for model in (("model=mlc",), TINY_MLP, (*TINY_MLP, "model.hidden=[3]")):
        train(folder / "fixed", *model, *TABLE)
    return folder


@pytest.fixture
def folds(trained, tmp_path):
    return shutil.copytree(trained / "folds", tmp_path / "folds")


@pytest.fixture
def fixed(trained, tmp_path):
    return shutil.copytree(trained / "fixed", tmp_path / "fixed")


def test_changing_the_test_labels_changes_no_probability(tmp_path):
    rows = fer2013_rows()
    relabelled = [[str((int(y) + 3) % 7) if use == "PrivateTest" else y, x, use] for y, x, use in rows]
    outcomes = []
    for name, table in (("true", rows), ("wrong", relabelled)):
        job = (
            f"data.path={write_csv(tmp_path / f'{name}.csv', table)}",
            "data=fer2013",
            "trainer.max_epochs=5",
        )
        models = (
            TINY_CNN,
            ("model=resnet_mini", "model.batch_size=16"),
            ("model=fast_cnn", "model.widths=[8,8]"),
        )
        runs = [train(tmp_path / name, *model, *job) for model in models]
        outcomes.append([*runs, only_ensemble(tmp_path / name, "ensemble=weighted")[0]])
    for true, wrong in zip(*outcomes, strict=True):
        assert np.array_equal(probabilities(true), probabilities(wrong))
        assert not predictions(true).label.equals(predictions(wrong).label)


def test_the_output_is_the_weighted_mix_of_the_members(fixed):
    folder, ensemble = only_ensemble(fixed)
    parts = [probabilities(fixed / ensemble["runs"][name][0]) for name in ensemble["members"]]
    np.testing.assert_allclose(probabilities(folder), np.tensordot(ensemble["weights"], parts, 1), atol=1e-7)
    np.testing.assert_allclose(probabilities(folder).sum(axis=1), 1, atol=1e-6)
    test = predictions(folder).query("split == 'test'")
    assert ensemble["test_accuracy"] == (test.filter(like="p_").idxmax(axis=1) == "p_" + test.label).mean()
    assert ensemble["members"] == ["mlc", "mlp hidden=[10]", "mlp hidden=[3]"]


def test_a_fold_is_mixed_with_weights_from_its_other_clips_alone(folds):
    whole = predictions(only_ensemble(folds)[0])
    assert sorted(whole.id.astype(int)) == list(range(175))
    for run in folds.glob("*fold[1-4]*"):
        shutil.rmtree(run)
    folder, ensemble = only_ensemble(folds)
    rows, mixed = predictions(folder), probabilities(folder)
    pd.testing.assert_frame_equal(rows, whole[: len(rows)], atol=1e-7)

    runs = [folds / ensemble["runs"][name][0] for name in ensemble["members"]]
    first, second = map(probabilities, runs)
    weights = ((mixed - second) * (first - second)).sum(axis=1) / np.square(first - second).sum(axis=1)
    true_class = np.arange(len(rows)), rows.filter(like="p_").columns.get_indexer("p_" + rows.label)
    parts = [weights.round(3) == weight for weight in np.unique(weights.round(3))]
    assert len(parts) > 2
    assert pd.Series(weights).groupby(rows.id.astype(int) // 2).std().max() < 1e-5  # a clip has two frames
    for part in parts:
        if 0.001 < (found := weights[part][0]) < 0.999:
            one, other = first[true_class][~part], second[true_class][~part]
            best = minimize_scalar(
                lambda w, a=one, b=other: -np.log(w * a + (1 - w) * b).mean(), bounds=(0, 1)
            )
            assert found == pytest.approx(best.x, abs=2e-3)

    clip = rows.id.astype(int) // 2 == int(rows.id[0]) // 2
    wrong = rows.filter(like="p_").iloc[0].idxmin()[2:]
    for run in runs:
        predictions(run).assign(label=rows.label.mask(clip, wrong)).to_csv(
            run / "predictions.csv", index=False
        )
    relabelled = probabilities(only_ensemble(folds)[0])
    np.testing.assert_allclose(relabelled[clip], mixed[clip], atol=1e-7)
    assert not np.allclose(relabelled, mixed, atol=1e-4)


def test_subsets_are_every_two_or_more_members(fixed):
    found = ensembles(evaluate(fixed, "ensemble=subsets")[1]).values()
    assert sorted(ensemble["weights"] for ensemble in found) == [[1 / 3] * 3, *[[0.5] * 2] * 3]
    assert len({tuple(ensemble["members"]) for ensemble in found}) == 4


def test_members_are_joined_by_id_and_class_name(fixed):
    before = predictions(only_ensemble(fixed, "ensemble=average")[0])
    for run in finished(fixed):
        if metrics(run)["model"] == "mlp":
            table = predictions(run).iloc[::-1]
            table[[*table.columns[:3], *table.columns[:2:-1]]].to_csv(run / "predictions.csv", index=False)
    pd.testing.assert_frame_equal(predictions(only_ensemble(fixed, "ensemble=average")[0]), before)


def test_users_can_name_models_and_run_folders(fixed):
    assert only_ensemble(fixed, "members=[mlp]")[1]["members"] == ["mlp hidden=[10]", "mlp hidden=[3]"]
    (mlc,) = fixed.glob("mlc_*")
    _, ensemble = only_ensemble(fixed, f"members=[{mlc},'mlp hidden=[3]']")
    assert ensemble["members"] == ["mlc", "mlp"]
    assert "hidden:\n  - 3\n" in (fixed / ensemble["runs"]["mlp"][0] / "config.yaml").read_text()


def test_whole_recipes_get_short_names_that_still_tell_them_apart(tmp_path):
    other = ("model.lr=0.01", "model.weight_decay=0.1", "model.patience=2", "model.label_smoothing=0.1")
    for settings in ((), other, (*other, "model.dropout=0.1")):
        train(tmp_path, *TINY_CNN, *commands.TINY_DATA, *settings)
    apart = ("lr=0.001", "lr=0.01 dropout=0.25", "lr=0.01 dropout=0.1")
    names = [f"shallow_cnn {settings} etc." for settings in apart]
    assert only_ensemble(tmp_path, "ensemble=average")[1]["members"] == names


def test_a_repeated_job_counts_once_as_its_newest_run(fixed):
    newest = train(fixed, "model=mlc", *TABLE)
    assert only_ensemble(fixed, "ensemble=average")[1]["runs"]["mlc"] == [str(newest)]


def test_each_data_and_split_is_a_group_and_a_lone_model_says_what_to_train(folds, data_dir):
    train(folds, "model=mlc", "data.split=clip", f"data_dir={data_dir}")
    result, folder = evaluate(folds, "ensemble=average")
    for text in (result.out, (folder / "report.html").read_text()):
        assert "sfew_pca, random folds" in text
        assert "sfew_pca, folds by clip" in text
        assert "fer train -m model=mlp data=sfew_pca data.split=clip output_dir=" in text
    assert len(ensembles(folder)) == 1


def test_a_model_with_a_missing_fold_is_reported_and_joins_no_ensemble(folds):
    shutil.rmtree(next(folds.glob("*mlp*fold3*")))
    result, folder = evaluate(folds)
    assert "mlp lacks fold=3" in result.out
    assert not ensembles(folder)
    assert_refused(fer("evaluate", f"output_dir={folds}", "members=[mlc,mlp]"), "do not match", "fold=3")


def test_a_fixed_split_without_validation_fits_nothing(fixed):
    for run in finished(fixed):
        predictions(run).query("split == 'test'").to_csv(run / "predictions.csv", index=False)
        stored = metrics(run)
        (run / "metrics.json").write_text(json.dumps(stored | {"samples": stored["samples"] | {"val": 0}}))
    assert only_ensemble(fixed, "ensemble=weighted")[1]["method"] == "average"
    page = (commands.evaluate(fixed, "report.models=1")[1] / "report.html").read_text()
    assert "no validation samples to fit a temperature" in page and "must not choose one" in page


@pytest.mark.parametrize(("method", "named", "count"), [("average", "", 1), ("subsets", "mlp", 4)])
def test_one_models_seeds_can_be_the_members(tmp_path, method, named, count):
    for seed in range(3):
        train(tmp_path, *TINY_MLP, *TABLE, f"seed={seed}")
    _, folder = commands.evaluate(tmp_path, f"members=[{named}]", f"ensemble={method}")
    assert len(ensembles(folder)) == count
    assert "mlp seed=0 + mlp seed=1 + mlp seed=2" in next(folder.glob("tables/*_ensembles.csv")).read_text()


def test_python_gets_the_commands_results_as_frames(fixed):
    runs = [ferlab.train(*TINY_MLP, *TABLE, seed=seed, output_dir=fixed) for seed in (1, 2)]
    (mlc,) = fixed.glob("mlc_*")
    found = ferlab.evaluate(
        "ensemble=average", members=[*runs, mlc], output_dir=fixed, report={"full": False}
    )
    assert found.report.is_file() and found.table.val_accuracy.is_monotonic_decreasing
    row, scores = found.table.set_index("model").loc["mlp"], pd.DataFrame(metrics(run.folder) for run in runs)
    for column in ("val_accuracy", "test_accuracy", "test_uar"):
        assert row[column] == pytest.approx(scores[column].mean())
    assert row.test_accuracy_sd == pytest.approx(scores.test_accuracy.std())
    assert row.folders == [run.folder for run in runs]
    assert row.folder == runs[scores.val_accuracy.idxmax()].folder
    assert (
        ensembles(found.folder)[found.ensembles.folder[0]]["test_accuracy"]
        == found.ensembles.test_accuracy[0]
    )
    printed = evaluate(fixed, "ensemble=average", f"members=[{runs[0].folder},{runs[1].folder},{mlc}]")[0].out
    assert all(f"{100 * value:.2f}" in printed for value in (row.test_uar, found.ensembles.test_accuracy[0]))
    with pytest.raises(ferlab.FerError, match="no finished runs"):
        ferlab.evaluate(output_dir=fixed / "empty")


def test_members_that_do_not_match_are_refused(fixed, folds):
    job = ("evaluate", f"output_dir={fixed}")
    assert_refused(fer(*job, "members=[mlc,svn]"), "svn is no finished model", "mlp hidden=[3]")
    assert_refused(fer(*job, f"members=[mlc,{finished(folds)[0]}]"), "do not match", "share data and split")


@pytest.mark.parametrize("name", ["metrics.json", "config.yaml", "predictions.csv"])
def test_a_damaged_run_is_named_and_skipped(fixed, name):
    (path,) = fixed.glob(f"mlc_*/{name}")
    path.write_bytes(path.read_bytes()[:70])
    result, _ = evaluate(fixed, "ensemble=none")
    assert f"{path} is damaged" in result.err
    assert "\nmlc" not in result.out


def test_no_finished_runs_is_an_error(folds):
    for run in finished(folds):
        (run / "metrics.json").unlink()
    assert_refused(fer("evaluate", f"output_dir={folds}"), "no finished runs", "fer train")


def test_hardware_sets_models_apart_only_where_one_job_ran_on_both(tmp_path):
    job = (*TINY_MLP, *TABLE)
    train(tmp_path, *job, "trainer.precision=32", "data.split_seed=1")
    train(tmp_path, *job, "trainer.precision=32-true")
    train(tmp_path, *job, "trainer.precision=bf16-mixed", "seed=1")
    assert only_ensemble(tmp_path)[1]["members"] == ["mlp seed=0", "mlp seed=1"]
    train(tmp_path, *job, "trainer.precision=bf16-mixed")
    members = only_ensemble(tmp_path, "ensemble=average")[1]["members"]
    assert members == ["mlp precision=32-true", "mlp precision=bf16-mixed"]
