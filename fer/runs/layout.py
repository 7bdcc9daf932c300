"""The names in a run folder."""

FORMAT_VERSION = 1

CONFIG = "config.yaml"
BEST = "best.ckpt"
LAST = "last.ckpt"
PREDICTIONS = "predictions.csv"
HISTORY = "history.csv"
METRICS = "metrics.json"  # written last, so it marks a finished run
LOCK = ".lock"
ENSEMBLE = "ensemble.json"  # in an evaluation, beside its own PREDICTIONS
