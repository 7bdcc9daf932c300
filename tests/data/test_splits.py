import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fer.data.batches import Batches
from fer.data.samples import Samples
from fer.data.splits import assign_folds, fold_split
from fer.data.synthetic import generate

seeds = st.integers(0, 2**32 - 1)


def clips(seed, count=90):
    random = np.random.default_rng(seed)
    labels, groups = random.integers(3, size=count), {"clip": random.integers(30, size=count).astype(str)}
    return Samples(("a", "b", "c"), np.arange(count).astype(str), labels, groups=groups)


@given(seeds)
def test_random_folds_are_stratified(seed):
    samples = clips(seed)
    folds = assign_folds(samples, "random", seed)
    for label in range(3):
        assert np.ptp(np.bincount(folds[samples.labels == label], minlength=5)) <= 1


@given(seeds, st.integers(0, 4), st.booleans())
def test_a_split_by_clip_uses_each_sample_once_and_keeps_clips_whole(seed, fold, validation):
    samples = clips(seed)
    split = fold_split(samples, fold, "clip", seed, validation)
    assert sorted(np.concatenate(split)) == list(range(len(samples)))
    assert bool(len(split.val)) == validation
    assert sum(len(set(samples.groups["clip"][part])) for part in split) == len(set(samples.groups["clip"]))


def test_folds_of_data_with_its_own_splits_stay_inside_its_training_split():
    samples = generate(140)
    assert set(samples.splits[np.concatenate(fold_split(samples, 3, "random", 0, True))]) == {"train"}


@given(st.integers(1, 200), st.integers(1, 64), st.integers(1, 4), seeds)
def test_processes_take_equally_many_batches_and_each_sample_once(count, batch_size, processes, seed):
    rows = torch.arange(count)
    shares = [
        list(Batches(rows, rows, rows, batch_size, lambda: seed, r, processes)) for r in range(processes)
    ]
    assert len({len(share) for share in shares}) == 1
    assert sorted(torch.cat([labels for share in shares for _, labels in share]).tolist()) == list(
        range(count)
    )
