"""Wang's ten repeats of maximum likelihood. A fit takes a millisecond, so they get no run folders."""

import numpy as np
import torch

from fer.data.samples import Samples
from fer.data.splits import FOLDS, fold_split
from fer.models.mlc import MLC

REPEATS = 10


def mlc_repeats(samples: Samples, by: str) -> np.ndarray:
    """Return each repeat's training and test accuracy, as means over its folds."""
    rows, labels = torch.tensor(samples.features), torch.tensor(samples.labels)
    accuracies = np.empty((REPEATS, FOLDS, 2))
    for repeat, fold in np.ndindex(REPEATS, FOLDS):
        split = fold_split(samples, fold, by, repeat, validation=False)
        model = MLC(classes=list(samples.classes), features=rows.shape[1])
        model.initialise(rows[split.train], labels[split.train])
        for column, part in enumerate((split.train, split.test)):
            accuracies[repeat, fold, column] = (
                (model(rows[part]).argmax(dim=1) == labels[part]).double().mean()
            )
    return accuracies.mean(axis=1)
