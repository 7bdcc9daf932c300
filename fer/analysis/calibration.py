"""How far a model's confidence matches its accuracy."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

TEMPERATURES = (0.05, 20.0)


def fit_temperature(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Find the temperature with the lowest negative log-likelihood. Never pass it test samples."""
    rows = np.arange(len(labels))

    def loss(log_temperature: float) -> float:
        return -_tempered_logs(probabilities, np.exp(log_temperature))[rows, labels].mean()

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURES), method="bounded").x))


def apply_temperature(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    return np.exp(_tempered_logs(probabilities, temperature))


def _tempered_logs(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    return log_softmax(np.log(np.maximum(probabilities, 1e-12)) / temperature, axis=1)
