"""The names in a run folder."""

FORMAT_VERSION = 2

CONFIG = "config.yaml"
BEST = "best.ckpt"
LAST = "last.ckpt"
PREDICTIONS = "predictions.csv"
SAMPLES = "samples.csv"
INHERITED = "inherited.csv"  # the samples of the runs behind `init_from=`
HISTORY = "history.csv"
METRICS = "metrics.json"  # written last, so it marks a finished run
LOCK = ".lock"
ENSEMBLE = "ensemble.json"  # in an evaluation, beside its own PREDICTIONS
