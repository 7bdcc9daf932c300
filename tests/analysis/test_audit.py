import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fer.analysis.audit import BY_GROUP, EXACT, NEAR, Audit
from fer.data.copies import near_copies, near_pairs
from fer.data.fer2013 import Fer2013
from fer.data.samples import Samples
from fer.data.sfew import SfewPca
from fer.data.splits import Split, fold_split
from fer.data.synthetic import generate


def noise(count):
    return np.random.default_rng(0).integers(20, 200, (count, 1, 48, 48), dtype=np.uint8)


def test_planted_faults_are_found():
    images, labels = noise(30), np.arange(30) % 2
    images[20], images[21] = images[0], images[2]  # the second has another label
    images[22], images[23] = images[3] + 30, images[4, :, :, ::-1]
    images[5], images[6] = 0, 255
    clips = np.arange(30).astype(str)
    clips[[24, 25]] = "7"
    people = np.where(np.isin(np.arange(30), [8, 26]), "ann", "")  # an empty name is nobody's
    groups = {"clip": clips, "person": people}
    samples = Samples(("a", "b"), np.arange(30).astype(str), labels, images, groups=groups)
    audit = Audit.of(samples, [Split(np.arange(20), np.arange(0), np.arange(20, 30))])
    assert (audit.repeats, audit.conflicts, audit.blanks) == (2, 1, 2)
    assert audit.shared == {"clip": 1, "person": 1}
    assert [audit.leaks["test", cause] for cause in (EXACT, NEAR, *BY_GROUP.values())] == [2, 4, 2, 1]


@given(st.integers(0, 99))
def test_the_quick_search_finds_what_comparing_every_pair_finds(seed):
    random, known = np.random.default_rng(seed), generate(70, seed).images[:, 0]
    queries = (known + random.normal(size=known.shape) * np.linspace(0, 20, 70)[:, None, None]).clip(0, 255)
    queries = np.concatenate([queries[::2], queries[1::2, :, ::-1]]).astype(np.uint8)
    rows = np.concatenate([queries, queries[:, :, ::-1], known]).reshape(210, -1)
    best = np.corrcoef(rows)[:140, 140:].reshape(2, 70, 70).max(axis=(0, 2))
    clear = abs(best - 0.99) > 1e-5
    assert 0 < (best > 0.99).sum() < 70
    assert near_copies(queries, known)[clear].tolist() == (best > 0.99)[clear].tolist()


def test_no_near_copy_is_lost_between_the_leaves_of_the_tree():
    known = generate(1400).images[:, 0]
    queries = (known + np.random.default_rng(0).normal(scale=4, size=known.shape)).clip(0, 255)
    correlations = np.corrcoef(np.concatenate([queries, known]).reshape(2800, -1))[:1400, 1400:]
    found = {pair for block in near_pairs(queries, known) for pair in zip(*block, strict=True)}
    expected = set(zip(*np.nonzero(correlations > 0.99001), strict=True))
    assert len(expected) > 500
    assert expected <= found


def test_memory_grows_no_faster_than_the_data():
    def peak(count):
        images = noise(2 * count)[:, 0]
        tracemalloc.start()
        near_copies(images[:count], images[count:])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(6000) < 2 * peak(3000)


def test_the_real_fer2013_has_its_known_faults(real_data):
    data = Fer2013(real_data)
    data.load()
    audit = Audit.of(data.samples, [data.split])
    assert (audit.samples, audit.repeats, audit.conflicts, audit.blanks) == (35887, 1853, 57, 12)
    assert [audit.leaks[leak] for leak in [("test", EXACT), ("val", EXACT), ("test", NEAR)]] == [
        288,
        280,
        310,
    ]


def test_real_sfew_clips_cross_random_folds_only(real_data):
    samples = SfewPca(real_data).read()
    random, film = (
        Audit.of(samples, [fold_split(samples, fold, by, 0, False) for fold in range(5)])
        for by in ("random", "film")
    )
    assert (random.samples, random.unusable, film.shared["clip"]) == (675, 1, 0)
    assert random.shared["clip"] > 100
