import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fer.data.synthetic import generate
from fer.errors import FerError
from fer.models.svm import SVM
from tests.commands import TINY_DATA, assert_refused, fer, probabilities, train


def reference(rows, labels, **options):
    return make_pipeline(StandardScaler(), SVC(**options)).fit(rows, labels)


def test_a_run_and_its_checkpoint_answer_as_scikit_learn_does(tmp_path):
    folder, samples = train(tmp_path, "model=svm", *TINY_DATA), generate(140)
    trained = samples.splits == "train"
    held_out = samples.features[~trained]
    expected = reference(samples.features[trained], samples.labels[trained]).predict(held_out)
    assert probabilities(folder).argmax(axis=1).tolist() == expected.tolist()
    model = SVM.load_from_checkpoint(folder / "best.ckpt", weights_only=True)
    assert model(torch.tensor(held_out)).argmax(dim=1).tolist() == expected.tolist()


@given(st.sets(st.integers(0, 4), min_size=2), st.sampled_from(["scale", 0.7]), st.integers(0, 99))
def test_it_agrees_on_noise_where_votes_tie_and_classes_are_absent(present, gamma, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(5, [1, 10, 100], (160, 3)).astype(np.float32)
    labels = np.resize(sorted(present), 60)
    model = SVM(classes=list("abcde"), features=3, c=2.0, gamma=gamma)
    model.initialise(torch.tensor(rows[:60]), torch.tensor(labels))
    expected = reference(rows[:60], labels, C=2.0, gamma=gamma).predict(rows[60:])
    assert model.probabilities(torch.tensor(rows[60:])).argmax(dim=1).tolist() == expected.tolist()


def test_bad_settings_and_a_single_class_are_refused(tmp_path):
    assert_refused(fer("train", "model=svm", "model.c=0", *TINY_DATA, f"output_dir={tmp_path}"), "model.c=0")
    with pytest.raises(FerError, match="single class"):
        SVM(classes=["a", "b"], features=2, c=1, gamma=1).initialise(torch.rand(5, 2), torch.zeros(5).long())
