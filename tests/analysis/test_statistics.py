import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss

from fer.analysis.calibration import Reliability, apply_temperature, fit_temperature
from fer.analysis.differences import holm, seeded_tests, sign_test
from fer.analysis.intervals import accuracy_interval


@given(st.integers(0, 300), st.integers(1, 300))
def test_independent_samples_get_wilsons_interval(right, wrong):
    hits, count = np.repeat([True, False], [right, wrong]), right + wrong
    expected = stats.binomtest(right, count).proportion_ci(method="wilson")
    found = accuracy_interval([hits], [np.arange(count)])
    assert found == pytest.approx(tuple(expected), abs=1e-9)


def test_the_interval_covers_the_truth_when_frames_share_clips_and_a_plain_one_does_not():
    random, clips, covered = np.random.default_rng(0), np.repeat(np.arange(60), 8), []
    for _ in range(600):
        hits = random.random(len(clips)) < random.beta(0.6, 1.4, 60)[clips]
        spans = [accuracy_interval([hits], [units]) for units in (clips, np.arange(len(hits)))]
        covered.append([low <= 0.3 <= high for low, high in spans])
    by_clip, plain = np.mean(covered, axis=0)
    assert by_clip == pytest.approx(0.95, abs=0.025)
    assert plain < 0.8


@given(st.integers(0, 900), st.integers(1, 900))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    leads = np.repeat([1, -1, 0], [wins, losses, 5])
    assert sign_test(leads) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, rel=1e-6)


@given(st.lists(st.integers(-4, 6), min_size=2, max_size=8))
def test_the_test_by_clip_is_the_exact_permutation_test(leads):
    expected = stats.permutation_test([leads], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_test(np.array(leads)) == pytest.approx(expected.pvalue)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_is_the_closure_of_bonferroni_tests(p_values):
    def closed(own):
        families = ([own, *others] for others in subsets_of(set(range(len(p_values))) - {own}))
        return max(min(1, len(family) * min(p_values[at] for at in family)) for family in families)

    def subsets_of(items):
        return [
            [item for bit, item in enumerate(items) if mask >> bit & 1] for mask in range(2 ** len(items))
        ]

    assert holm(p_values) == pytest.approx([closed(own) for own in range(len(p_values))])


def seeds_hits(random, skill, seeds):
    """A recipe has its own strong and weak samples, and each seed its own luck."""
    chances = skill + random.normal(0, 0.1, 400) + random.normal(0, 0.03, (seeds, 1))
    return random.random((seeds, 400)) < chances


@given(st.integers(0, 99), st.integers(2, 5), st.integers(2, 5))
def test_the_test_over_seeds_is_welchs_and_over_samples_alone_the_paired_one(seed, count, other_count):
    random = np.random.default_rng(seed)
    first, second, units = (
        seeds_hits(random, 0.62, count),
        seeds_hits(random, 0.6, other_count),
        [np.arange(400)],
    )
    scores = first.mean(axis=1), second.mean(axis=1)
    welch = stats.ttest_ind_from_stats(
        *(v for own in scores for v in (own.mean(), own.std(ddof=1), len(own))), equal_var=False
    ).pvalue
    assert seeded_tests([first], [second], units)[0] == pytest.approx(welch)
    paired = stats.ttest_rel(1.0 * first[0], 1.0 * second[0]).pvalue
    assert seeded_tests([first[:1]], [second[:1]], units)[1] == pytest.approx(paired, abs=2e-3)


def test_lucky_seeds_fool_mcnemar_and_not_the_test_that_counts_them():
    random, found = np.random.default_rng(0), []
    for skill in (0.6, 0.75):
        pairs = [(seeds_hits(random, skill, 3), seeds_hits(random, 0.6, 3)) for _ in range(500)]
        p = [
            (sign_test(a[0].astype(int) - b[0]), seeded_tests([a], [b], [np.arange(400)])[1])
            for a, b in pairs
        ]
        found.append((np.array(p) < 0.05).mean(axis=0))
    (mcnemar_alarms, alarms), (_, power) = found
    assert alarms == pytest.approx(0.05, abs=0.02) and mcnemar_alarms > 0.12
    assert power > 0.75


def overconfident(temperature, count=4000):
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, (count, 5))
    return softmax(temperature * logits, axis=1), (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def test_reliability_agrees_with_scikit_learn():
    probabilities, labels = overconfident(2)
    confidence, found = probabilities.max(axis=1), Reliability.of(probabilities, labels)
    accuracy, mean_confidence = calibration_curve(
        probabilities.argmax(axis=1) == labels, confidence, n_bins=15, strategy="uniform"
    )
    counts = np.histogram(confidence, 15, (0, 1))[0]
    assert found.accuracy == pytest.approx(accuracy)
    assert found.confidence == pytest.approx(mean_confidence)
    assert found.expected_error == pytest.approx(abs(accuracy - mean_confidence) @ counts[counts > 0] / 4000)


@pytest.mark.parametrize("temperature", [0.5, 2.5])
def test_the_temperature_is_recovered_and_minimises_the_log_loss(temperature):
    probabilities, labels = overconfident(temperature)
    found = fit_temperature(probabilities, labels)
    losses = [log_loss(labels, apply_temperature(probabilities, found * step)) for step in (0.98, 1, 1.02)]
    assert found == pytest.approx(temperature, rel=0.06)
    assert np.argmin(losses) == 1
