"""The report's verdict, on runs whose answers are planted."""

import shutil

import numpy as np
import pytest
from scipy import stats

from fer.analysis.diversity import Gain
from fer.evaluation.results import evaluate_group
from fer.evaluation.selection import select_groups
from fer.report.blocks import p_value
from tests.commands import evaluate, predictions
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
    result, folder = evaluate(tmp_path, "ensemble=none")
    for text in (result.out, (folder / "report.html").read_text()):
        assert "svm c=3 is best" in text and verdict in text

    # The two frames of a clip are right or wrong together, so they are worth less than two samples.
    ids = np.concatenate([predictions(run).id.astype(int) for run in runs])
    plain = stats.binomtest((ids <= 120).sum(), len(ids)).proportion_ci(method="wilson")
    row = table(folder, "ranking").iloc[0]
    assert row["95% to"] - row["95% from"] > 110 * (plain.high - plain.low)


@pytest.mark.parametrize(("every", "verdict"), [(4, "is more than noise"), (30, "cannot be told from noise")])
def test_the_answer_tests_the_ensemble_against_its_best_member(folds, tmp_path, every, verdict):
    runs = folds[0]["svm"][0]
    for name in (0, 1, 2):  # no two err on one clip, so their average never errs
        plant(runs, tmp_path, name + 2, lambda ids, name=name: ids // 2 % every == name)
    result, folder = evaluate(tmp_path, "ensemble=average")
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
    _, folder = evaluate(tmp_path, "ensemble=average")
    sizes = table(folder, "ensembles").index.str.count("svm")
    assert sizes[0] == 9 and len(sizes) == 1 + 2**8 - 8 - 1
    page, averages = (folder / "report.html").read_text(), table(folder, "ensembles")[1:]
    assert "at most 8 members" in page and "-0.00" not in page
    correlation = stats.spearmanr(averages["Disagreement %"], averages["Gain on best member"]).statistic
    assert f"{correlation:+.2f} with the gain on the best member" in page
    assert table(folder, "calibration")["Fitted on"].str.startswith("nothing").all()


def test_gains_of_equal_counts_tie(folds, tmp_path):
    for name in range(2, 8):
        plant(folds[0]["svm"][0][:1], tmp_path, name, lambda ids, name=name: ids % name == 0)
    (group,), _ = select_groups(tmp_path, [])
    gains = [Gain.of(ensemble) for ensemble in evaluate_group(group, "subsets", {}, False).ensembles]
    samples = group.runs[0].metrics.samples["test"]
    assert len({gain.over_best for gain in gains}) == len({round(samples * gain.over_best) for gain in gains})
