"""The report's verdict, on runs whose answers are planted."""

import shutil

import numpy as np
import pytest
from scipy import stats

import fer
from fer.analysis.diversity import Gain
from fer.report.blocks import p_value
from tests.commands import TINY_CNN, TINY_DATA, TINY_MLP, evaluate, metrics, predictions, train
from tests.report.conftest import table


def plant(runs, root, name, wrong):
    """Copy the runs as a model that errs on the rows which `wrong` marks."""
    for run in runs:
        folder, rows = shutil.copytree(run, root / f"{name}_{run.name}"), predictions(run)
        columns = rows.filter(like="p_").columns
        answers = (columns.get_indexer("p_" + rows.label) + wrong(rows.id.astype(int))) % len(columns)
        rows[columns] = 0.05 + 0.65 * np.eye(len(columns))[answers]
        rows.to_csv(folder / "predictions.csv", index=False)
        (folder / "config.yaml").write_text((run / "config.yaml").read_text().replace("c: 1.0", f"c: {name}"))


@pytest.mark.parametrize(("errs_below", "verdict"), [(60, "is more than the noise"), (4, "cannot be told")])
def test_the_answer_says_whether_a_lead_is_noise(folds, tmp_path, errs_below, verdict):
    runs = folds[0]["svm"][0]
    plant(runs, tmp_path, 2, lambda ids: (ids < errs_below) | (ids > 120))
    plant(runs, tmp_path, 3, lambda ids: ids > 120)
    result, folder = evaluate(tmp_path, "ensemble=none", "report.full=false")
    for text in (result.out, (folder / "report.html").read_text()):
        assert "svm c=3 is best" in text and verdict in text
        assert "more seeds" not in text

    # The two frames of a clip are right or wrong together, so they are worth less than two samples.
    ids = np.concatenate([predictions(run).id.astype(int) for run in runs])
    plain = stats.binomtest((ids <= 120).sum(), len(ids)).proportion_ci(method="wilson")
    row = table(folder, "intervals").iloc[0]
    assert row["95% to"] - row["95% from"] > 110 * (plain.high - plain.low)


@pytest.mark.parametrize(("every", "verdict"), [(4, "is more than noise"), (30, "cannot be told from noise")])
def test_the_answer_tests_the_ensemble_against_its_best_member(folds, tmp_path, every, verdict):
    runs = folds[0]["svm"][0]
    for name in (0, 1, 2):  # no two err on one clip, so their average never errs
        plant(runs, tmp_path, name + 2, lambda ids, name=name: ids // 2 % every == name)
    result, folder = evaluate(tmp_path, "ensemble=average", "report.full=false")
    best = table(folder, "ranking").iloc[0]
    ids = np.concatenate([predictions(run).id.astype(int) for run in runs])
    clips = ids // 2
    wrong_clips = len(set(clips[clips % every == int(best.name[-1]) - 2]))
    p = stats.binomtest(0, wrong_clips).pvalue
    text = " ".join(result.out.split())
    assert f"scores 100.00%: {100 - best['Test %']:.2f} points above its best member" in text
    assert f"{verdict} (p = {p_value(p)})" in text


def test_subsets_keep_to_their_limit_and_say_so(folds, tmp_path):
    for name in range(2, 11):
        plant(folds[0]["svm"][0][:1], tmp_path, name, lambda ids, name=name: ids % name == 0)
    _, folder = evaluate(tmp_path, "ensemble=average", "report.models=1")
    members = table(folder, "ensembles").index
    assert list(members[:2]) == ["all 9"] * 2 and len(members) == 2 + 2**8 - 8 - 1
    page, averages = (folder / "report.html").read_text(), table(folder, "gains")[2:]
    assert "at most 8 members" in page and "-0.00" not in page
    correlation = stats.spearmanr(averages["Disagreement %"], averages["Gain on best member"]).statistic
    assert f"{correlation:+.2f} with the gain on the best member" in page
    assert "the first 1 of 9 models" in page and table(folder, "calibration").Temperature.notna().all()


def test_gains_of_equal_counts_tie(folds, tmp_path):
    for name in range(2, 8):
        plant(folds[0]["svm"][0][:1], tmp_path, name, lambda ids, name=name: ids % name == 0)
    (found,) = fer.evaluate("report.full=false", ensemble="subsets", output_dir=tmp_path).comparisons
    gains = {Gain.of(ensemble).over["best"] for ensemble in found.ensembles}
    assert len(gains) == len({round(found.group.test_samples * gain) for gain in gains})


def test_a_tie_and_an_ensemble_that_adds_nothing_are_called_so(folds, tmp_path):
    for name in (2, 3):
        plant(folds[0]["svm"][0], tmp_path, name, lambda ids: ids > 120)
    text = evaluate(tmp_path, "ensemble=average", "report.full=false")[0].out
    assert "svm c=2 and svm c=3 tie at" in text and "the same as its best member" in text
    assert "0.00 points" not in text


def test_the_opening_gives_the_leak_and_the_figure_without_it(folds):
    runs, folder = folds
    opening = (folder / "report.html").read_text().split("</header>")[0]
    leaked, unseen = 0, []
    for run in runs[table(folder, "ranking").index[0]][0]:
        rows = predictions(run)
        ids = rows.id.astype(int)
        seen = ~(ids ^ 1).isin(ids) & (ids != 174)  # its clip's other frame is in training
        leaked += seen.sum()
        unseen.append((rows.filter(like="p_").idxmax(axis=1) == "p_" + rows.label)[~seen].mean())
    assert f"The split leaks: {leaked} of the 105 test samples" in opening
    assert f"{np.mean(unseen):.2%} on the samples that training has not seen" in opening


def test_only_a_model_that_seeds_can_change_is_told_to_take_more(folds, tmp_path):
    plant(folds[0]["svm"][0], tmp_path, 2, lambda ids: ids < 0)
    plant(folds[0]["mlp"][0], tmp_path, 2, lambda ids: ids < 90)
    text = evaluate(tmp_path, "ensemble=none", "report.full=false")[0].out
    assert "luck of training mlp: train with more seeds" in text


def test_the_ablation_has_a_column_for_each_setting_that_differs_and_the_methods_say_no_more_than_holds(
    tmp_path,
):
    jobs = [(), ("model.lr=0.1",), ("model.lr=0.1", "model.standardise=false")]
    runs = [train(tmp_path, *TINY_MLP, *TINY_DATA, *job) for job in jobs]
    _, folder = evaluate(tmp_path, "ensemble=none", "report.full=false")
    rows = table(folder, "ablation-of-mlp").reset_index()
    assert list(rows)[:3] == ["lr", "standardise", "Val %"]
    assert rows[["lr", "standardise"]].to_numpy().tolist() == [[0.05, "yes"], [0.1, "yes"], [0.1, "no"]]
    scores = 100 * np.array([metrics(run)["test_accuracy"] for run in runs])
    assert rows.Change[1:].to_numpy() == pytest.approx(scores[1:] - scores[0], abs=0.006)
    text = next(folder.glob("text/*methods.tex")).read_text()
    for phrase in (
        "84 training, 28 validation and 28 test",
        "60 epochs",
        "differ in lr and standardise",
        "seed 0",
    ):
        assert phrase in text
    assert f"PyTorch {metrics(runs[0])['versions']['torch']}" in text
    assert "rate of 0.05, or Adam at a learning rate of 0.1" in text
    assert "Welch" not in text and "ensemble" not in text


@pytest.mark.parametrize(
    ("overrides", "phrase"),
    [
        (("trainer.check_val_every_n_epoch=2",), "best validation accuracy, checked every 2 epochs"),
        (("fold=0", "data.validation=true"), "scored at the last epoch"),
        (("model.augment.shear=0.1", "model.augment.blur=0.02"), "shear of up to 10\\% and blur"),
    ],
)
def test_the_methods_give_the_epoch_that_is_scored_and_every_augmentation(tmp_path, overrides, phrase):
    train(tmp_path, *TINY_CNN, *TINY_DATA, *overrides)
    _, folder = evaluate(tmp_path, "ensemble=none", "report.full=false")
    text = next(folder.glob("text/*methods.tex")).read_text()
    assert phrase in text and "The run used" in text
