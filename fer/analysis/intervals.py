"""A 95% interval for accuracy that knows when samples are not independent."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

Z = float(ndtri(0.975))


def wilson(share: float, count: float) -> tuple[float, float]:
    """scipy's needs a whole count, and an effective count is not one."""
    centre = share + Z**2 / (2 * count)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    scale = 1 + Z**2 / count
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def accuracy_interval(
    hits: Sequence[np.ndarray], clusters: Sequence[np.ndarray], samples: int
) -> tuple[float, float]:
    """Wilson's interval for the mean accuracy of runs, on as many samples as their clusters are worth.

    Each run gives its hits and the cluster of each: a clip, a film, or the sample itself. `samples` counts
    the different samples, so that repeating a run with another seed never adds to them.
    """
    weights = np.concatenate([np.full(len(own), 1 / (len(own) * len(hits))) for own in hits])
    accuracy = float(np.mean([own.mean() for own in hits]))
    _, owners = np.unique(np.concatenate(clusters), return_inverse=True)
    residuals = np.bincount(owners, weights * (np.concatenate(hits) - accuracy))
    count = len(residuals)
    if count == 1 or accuracy in (0, 1):  # no variance to go by, so a cluster counts as one sample
        return wilson(accuracy, count)
    variance = np.square(residuals).sum() * (count / (count - 1) if count < samples else 1)
    return wilson(accuracy, accuracy * (1 - accuracy) / max(variance, accuracy * (1 - accuracy) / samples))
