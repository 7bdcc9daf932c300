"""The report's figures, against those computed from the runs' files by scipy and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

import fer
from fer.data.synthetic import generate
from fer.evaluation.details import mean_history
from fer.runs.reader import Run
from tests.commands import predictions, train
from tests.report.conftest import table


def answers(folder, split="test"):
    rows = predictions(folder).query("split == @split").set_index("id")
    scores = rows.filter(like="p_").rename(columns=lambda name: name[2:])
    return rows.label, scores.idxmax(axis=1), scores


def near(share):
    return pytest.approx(100 * share, abs=0.0051)


def test_ranking_and_errors(faces):
    runs, folder = faces
    ranking = table(folder, "ranking").join(table(folder, "intervals"), how="inner")
    assert ranking["Test %"].is_monotonic_decreasing
    assert f"{ranking.index[0]} " in (folder / "report.html").read_text().split('class="headline">')[1][:40]
    for name, run in runs.items():
        labels, said, scores = answers(run)
        row, classes = ranking.loc[name], list(scores)
        interval = stats.binomtest((labels == said).sum(), len(labels)).proportion_ci(method="wilson")
        assert row["Test %"] == near(metrics.accuracy_score(labels, said))
        assert (row["95% from"], row["95% to"]) == (near(interval.low), near(interval.high))
        assert row["Macro F1 %"] == near(metrics.f1_score(labels, said, average="macro"))
        assert row["UAR %"] == near(metrics.balanced_accuracy_score(labels, said))
        confusion = metrics.confusion_matrix(labels, said, labels=classes)
        assert table(folder, f"confusion-of-{name}").to_numpy().tolist() == confusion.tolist()
        recall = 100 * metrics.recall_score(labels, said, labels=classes, average=None)
        assert table(folder, "recall-by-class").loc[name].to_numpy() == pytest.approx(recall, abs=0.051)
        assert row["Unseen test %"] == near((labels == said)[:-5].mean())
    assert table(folder, "audit").Count["Test samples with a copy in training"] == 5
    cost, stored = (
        table(folder, "cost").loc["fast_cnn"],
        json.loads((runs["fast_cnn"] / "metrics.json").read_text()),
    )
    assert (cost.Parameters, cost.MACs) == (stored["parameters"], stored["operations"])
    assert cost["Predict, ms"] == pytest.approx(1000 * stored["predict_seconds"], rel=0.01)


def test_the_shipped_model_has_a_row_of_its_own_and_joins_nothing(faces):
    runs, folder = faces
    labels = answers(runs["fast_cnn"])[0]
    pictures = list(generate(280).images[labels.index.astype(int), 0])
    pictures[-5:] = generate(280).images[4::-1, 0]  # the planted copies
    said = fer.predict(pictures, detect=False).expression
    row = table(folder, "ranking").iloc[-1]
    assert (row.name, row["Test %"]) == ("shipped, as it comes", near(metrics.accuracy_score(labels, said)))
    for name in ("differences", "ensembles"):
        assert "shipped" not in table(folder, name).to_csv()


def test_labels_that_were_changed_are_the_most_doubted(tmp_path):
    run = train(tmp_path, "model=svm", "data=synthetic", "data.count=700")
    rows = predictions(run)
    sure = rows.filter(like="p_").idxmax(axis=1).eq("p_" + rows.label) & rows.label.eq("happy")
    changed = rows[sure].nlargest(3, "p_happy").index
    rows.loc[changed, "label"] = "sad"
    rows.to_csv(run / "predictions.csv", index=False)
    found = fer.evaluate(output_dir=tmp_path, report={"full": False})
    assert len(found.suspects) == 0.05 * len(rows) and set(rows.id[changed]) <= set(found.suspects.id)
    assert (found.suspects.label != found.suspects.answer).all()
    assert (
        table(found.folder, "labels-most-likely-wrong").index.astype(str).tolist()
        == found.suspects.id.tolist()
    )


def test_mcnemar(faces):
    runs, folder = faces
    hits = {name: answers(run)[0] == answers(run)[1] for name, run in runs.items()}
    rows = table(folder, "tests")
    assert len(rows) == 3
    for first, row in rows.iterrows():
        wins, losses = (hits[first] & ~hits[row.Second]).sum(), (~hits[first] & hits[row.Second]).sum()
        assert (row["Only first right"], row["Only second right"]) == (wins, losses)
        assert row["McNemar p"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, abs=6e-4)
    assert table(folder, "differences")["Corrected p"].min() == pytest.approx(
        min(1, 3 * rows["McNemar p"].min()), abs=2e-3
    )


def test_the_temperature_comes_from_validation(faces):
    runs, folder = faces
    labels, _, scores = answers(runs["shallow_cnn"], "val")
    logs, found = np.log(scores.sort_index(axis=1)), table(folder, "calibration").Temperature["shallow_cnn"]
    losses = [metrics.log_loss(labels, softmax(logs / (found + step), axis=1)) for step in (-0.02, 0, 0.02)]
    assert np.argmin(losses) == 1


def test_calibration_error_is_the_mean_of_the_seeds_own(folds):
    errors = []
    for seed in folds[0]["mlp"]:
        labels, said, scores = (pd.concat(parts) for parts in zip(*map(answers, seed), strict=True))
        sure = scores.max(axis=1)
        gaps = stats.binned_statistic(sure, (labels == said) - sure, "sum", 15, (0, 1)).statistic
        errors.append(np.abs(gaps).sum() / len(sure))
    assert table(folds[1], "calibration")["Error before %"]["mlp"] == near(np.mean(errors))


def test_every_subset_is_reported_and_only_the_asked_ensemble_is_written(faces):
    runs, folder = faces
    rows = pd.concat([table(folder, "ensembles"), table(folder, "gains").drop(columns="Method")], axis=1)
    assert rows.Method.tolist() == ["weighted"] + 4 * ["average"]
    for members, row in rows[1:].iterrows():
        parts = [answers(runs[name]) for name in members.split(" + ")]
        accuracy = (sum(scores for *_, scores in parts).idxmax(axis=1) == parts[0][0]).mean()
        alone = [(labels == said).mean() for labels, said, _ in parts]
        assert row["Test %"] == near(accuracy)
        assert row["Gain on best member"] == near(accuracy - max(alone))
        assert row["Gain on mean member"] == near(accuracy - np.mean(alone))
        if len(parts) == 2:
            assert row["Disagreement %"] == near(metrics.hamming_loss(parts[0][1], parts[1][1]))
    (written,) = folder.glob("*/ensemble.json")
    weights = json.loads(written.read_text())["weights"]
    assert table(folder, "learned-weights").Weight.tolist() == pytest.approx(weights, abs=6e-4)


def test_spread_curves_and_mistakes_over_folds_and_seeds(folds):
    runs, folder = folds
    grid = np.array([[(answers(run)[0] == answers(run)[1]).mean() for run in seed] for seed in runs["mlp"]])
    row = table(folder, "ranking").join(table(folder, "intervals")).loc["mlp"]
    assert (row["Test %"], row["Runs"]) == (near(grid.mean()), 6)
    assert row["SD folds"] == near(stats.tstd(grid.mean(axis=0)))
    assert row["SD seeds"] == row["Test % SD"] == near(stats.tstd(grid.mean(axis=1)))
    uars = [[metrics.balanced_accuracy_score(*answers(run)[:2]) for run in seed] for seed in runs["mlp"]]
    assert (row["UAR %"], row["UAR % SD"]) == (near(np.mean(uars)), near(stats.tstd(np.mean(uars, axis=1))))
    (test,) = table(folder, "tests").to_dict("records")
    svm = np.mean([(answers(run)[0] == answers(run)[1]).mean() for run in runs["svm"][0]])
    assert test["p by seeds"] == pytest.approx(stats.ttest_1samp(grid.mean(axis=1), svm).pvalue, abs=6e-4)
    assert table(folder, "differences")["Corrected p"].tolist() == [test["p by seeds and samples"]]
    assert "p by clip" in test

    labels, said, scores = (pd.concat(parts) for parts in zip(*map(answers, runs["mlp"][0]), strict=True))
    surest = scores.max(axis=1)[labels != said].nlargest(8).index
    assert table(folder, "most-confident-mistakes-of-mlp").index.astype(str).tolist() == surest.tolist()
    losses = [pd.read_csv(run / "history.csv").train_loss for run in runs["mlp"][0]]
    curve = mean_history([Run.read(run) for run in runs["mlp"][0]]).train_loss
    assert curve.to_numpy() == pytest.approx(np.mean(losses, axis=0))
