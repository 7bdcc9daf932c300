import numpy as np
import pandas as pd
import torch
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.preprocessing import StandardScaler

from fer.data.synthetic import generate
from fer.models.mlp import MLP
from tests.commands import TINY_MLP, assert_refused, fer, metrics, probabilities, train

SAMPLES = generate(350)
TRAINING = SAMPLES.splits == "train"
DATA = ("data=synthetic", "data.count=350")


def test_mlc_agrees_with_scipys_multivariate_normal(tmp_path):
    likelihoods = []
    for label in range(7):
        rows = SAMPLES.features[TRAINING & (SAMPLES.labels == label)].astype(float)
        gaussian = multivariate_normal(rows.mean(axis=0), np.cov(rows.T))
        likelihoods.append(gaussian.logpdf(SAMPLES.features[~TRAINING]))
    expected = softmax(np.transpose(likelihoods), axis=1)
    np.testing.assert_allclose(probabilities(train(tmp_path, "model=mlc", *DATA)), expected, atol=2e-5)


def test_mlc_names_a_class_with_too_few_rows(tmp_path):
    result = fer("train", "model=mlc", "data=synthetic", "data.count=70", f"output_dir={tmp_path}")
    assert_refused(result, "6 training rows of class angry")


def test_mlp_takes_the_steps_of_a_bare_loop_on_rows_scaled_by_the_training_set(tmp_path):
    run = train(tmp_path, *TINY_MLP, *DATA, "model.steps=50", "model.hidden=[6,5]", "seed=3")
    scaled = torch.tensor(StandardScaler().fit(SAMPLES.features[TRAINING]).transform(SAMPLES.features))
    torch.manual_seed(3)
    linear, sigmoid = torch.nn.Linear, torch.nn.Sigmoid
    network = torch.nn.Sequential(linear(10, 6), sigmoid(), linear(6, 5), sigmoid(), linear(5, 7))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.05)
    for _ in range(50):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(
            network(scaled[TRAINING]), torch.tensor(SAMPLES.labels[TRAINING])
        ).backward()
        optimizer.step()
    model = MLP.load_from_checkpoint(run / "last.ckpt", weights_only=True)
    torch.testing.assert_close(model(torch.tensor(SAMPLES.features)), network(scaled), atol=1e-3, rtol=0)
    assert pd.read_csv(run / "history.csv").epoch.tolist() == [20, 40, 50]
    assert metrics(run)["test_accuracy"] > 0.5
