"""How far a model's confidence matches its accuracy."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

TEMPERATURES = (0.05, 20.0)
BINS = 15


def fit_temperature(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Find the temperature with the lowest negative log-likelihood. Never pass it test samples."""
    rows = np.arange(len(labels))

    def loss(log_temperature: float) -> float:
        return -_tempered_logs(probabilities, np.exp(log_temperature))[rows, labels].mean()

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURES), method="bounded").x))


def apply_temperature(probabilities: np.ndarray, temperature: float | np.ndarray) -> np.ndarray:
    return np.exp(_tempered_logs(probabilities, temperature))


def _tempered_logs(probabilities: np.ndarray, temperature: float | np.ndarray) -> np.ndarray:
    return log_softmax(np.log(np.maximum(probabilities, 1e-12)) / temperature, axis=1)


@dataclass(frozen=True)
class Reliability:
    """For each bin of confidence that holds a sample: its size, mean confidence and accuracy."""

    counts: np.ndarray
    confidence: np.ndarray
    accuracy: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, labels: np.ndarray) -> Reliability:
        confidence, hits = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
        edges = np.linspace(0, 1, BINS + 1)[1:-1]
        _, bins, counts = np.unique(
            np.searchsorted(edges, confidence), return_inverse=True, return_counts=True
        )
        return cls(counts, np.bincount(bins, confidence) / counts, np.bincount(bins, hits) / counts)

    @property
    def expected_error(self) -> float:
        return float(np.average(np.abs(self.accuracy - self.confidence), weights=self.counts))
