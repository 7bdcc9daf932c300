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


def sampling_variance(values: Sequence[np.ndarray], clusters: Sequence[np.ndarray]) -> tuple[float, int]:
    """The variance of the mean of the folds' means, were the clusters drawn again, and their number."""
    weights = np.concatenate([np.full(len(own), 1 / (len(own) * len(values))) for own in values])
    pooled = np.concatenate(values)
    _, owners = np.unique(np.concatenate(clusters), return_inverse=True)
    residuals = np.bincount(owners, weights * (pooled - weights @ pooled))
    count = len(residuals)
    return float(np.square(residuals).sum()) * (count / (count - 1) if 1 < count < len(pooled) else 1), count


def accuracy_interval(hits: Sequence[np.ndarray], clusters: Sequence[np.ndarray]) -> tuple[float, float]:
    """Wilson's interval for the folds' mean accuracy, on as many samples as their clusters are worth.

    A sample's hit is the share of the seeds that got it right, so more seeds never count as more samples.
    """
    accuracy, samples = float(np.mean([own.mean() for own in hits])), sum(map(len, hits))
    variance, count = sampling_variance(hits, clusters)
    if count == 1 or accuracy in (0, 1):  # no variance to go by, so a cluster counts as one sample
        return wilson(accuracy, count)
    return wilson(accuracy, accuracy * (1 - accuracy) / max(variance, accuracy * (1 - accuracy) / samples))
