import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.utils.class_weight import compute_class_weight
from torch.nn import functional as F

from fer.models.mlp import MLP
from tests.commands import TINY_CNN, TINY_DATA, assert_refused, fer, predictions, train
from tests.files import fer2013_rows, write_csv


def loss_of(**settings):
    return MLP(classes=["angry", "happy", "sad"], features=1, **settings).loss


def batch(seed):
    random = np.random.default_rng(seed)
    return torch.tensor(random.normal(0, 3, (9, 3)), dtype=torch.float32), torch.tensor(
        random.integers(3, size=9)
    )


@given(st.integers(0, 2**32 - 1), st.floats(0, 0.5))
def test_class_weights_agree_with_pytorchs(seed, smoothing):
    expected = F.cross_entropy(*batch(seed), torch.tensor([1, 0.5, 3]), label_smoothing=smoothing).item()
    for weights in ([1, 0.5, 3], {"Sadness": 3, "happy": 0.5}):
        loss = loss_of(class_weights=weights, label_smoothing=smoothing)
        assert loss(*batch(seed)).item() == pytest.approx(expected, rel=1e-4)


@given(st.integers(0, 2**32 - 1), st.floats(0, 5))
def test_the_focal_loss_follows_its_formula_for_hard_and_soft_labels(seed, gamma):
    logits, labels = batch(seed)
    right = softmax(logits.double().numpy(), axis=1)[np.arange(9), labels]
    expected = np.mean(-((1 - right) ** gamma) * np.log(right))
    for form in (labels, F.one_hot(labels, 3).float()):
        assert loss_of(focal_gamma=gamma)(logits, form).item() == pytest.approx(expected, rel=1e-4)


def test_balanced_weights_are_scikit_learns(tmp_path):
    header, *rows = fer2013_rows(280)
    rows = [row for number, row in enumerate(rows) if row[0] != "0" or number < 15 or row[2] != "Training"]
    job = (*TINY_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', [header, *rows])}")
    labels = [int(row[0]) for row in rows if row[2] == "Training"]
    weights = compute_class_weight("balanced", classes=np.arange(7), y=labels).tolist()
    balanced, listed, plain = (
        predictions(train(tmp_path, *job, "trainer.precision=32", f"model.class_weights={given}")).p_angry
        for given in ("balanced", weights, "null")
    )
    np.testing.assert_allclose(balanced, listed, atol=1e-3)
    assert balanced.mean() > plain.mean()


@pytest.mark.parametrize("weights", ["[1,2]", "{hapy:2}"])
def test_weights_that_fit_no_class_are_refused(tmp_path, weights):
    job = (*TINY_CNN, *TINY_DATA, f"model.class_weights={weights}", f"output_dir={tmp_path}")
    assert_refused(fer("train", *job), "does not fit the classes angry, disgust")
