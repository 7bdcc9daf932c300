"""Times `evaluate.py` on FER-2013 runs.

Usage: python -m benchmarks.evaluation SCRATCH_FOLDER     the checks below, on runs that it makes there
       python -m benchmarks.evaluation NAME OUTPUT_DIR    on your own runs, keeping their tables
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.timing import save, time_python

# Whole networks, for Grad-CAM's real cost. How long they train changes nothing that is timed.
BRIEFLY = ("data=fer2013", "trainer.max_epochs=2", "+trainer.limit_train_batches=10")
MODELS = (
    ("model=fast_cnn",),
    ("model=fast_cnn", "model.widths=[16,32,64]"),
    ("model=shallow_cnn",),
    ("model=resnet_mini",),
)
RECIPES, SEEDS = 60, 5
CHECKS = {
    "four models": ("four", (), 20),
    "300 runs, tables only": ("many", ("report.full=false",), 10),
    "300 runs, with charts but no faces": ("many", ("report.mistakes=0", "report.gradcam_faces=0"), None),
}


def multiply(run: Path, folder: Path) -> None:
    """Copy a run as many recipes and seeds, each with its own noise on the answers."""
    config, metrics = (
        yaml.safe_load((run / "config.yaml").read_text()),
        json.loads((run / "metrics.json").read_text()),
    )
    rows, random = pd.read_csv(run / "predictions.csv"), np.random.default_rng(0)
    answers = rows.filter(like="p_")
    for recipe, seed in np.ndindex(RECIPES, SEEDS):
        (copy := folder / f"recipe{recipe}_seed{seed}").mkdir(parents=True)
        for name in ("samples.csv", "history.csv"):
            os.link(run / name, copy / name)
        model = config["model"] | {"lr": (recipe + 1) / 1000}
        (copy / "config.yaml").write_text(yaml.safe_dump(config | {"seed": seed, "model": model}))
        (copy / "metrics.json").write_text(json.dumps(metrics | {"seed": seed}))
        noisy = answers * random.lognormal(0, 0.3, answers.shape)
        rows[answers.columns] = noisy.div(noisy.sum(axis=1), axis=0)
        rows.to_csv(copy / "predictions.csv", index=False, float_format="%.9g")


def check(scratch: Path) -> None:
    if not (scratch / "four").exists():
        for model in MODELS:
            time_python("train.py", *model, *BRIEFLY, f"output_dir={scratch / 'four'}")
    if not (scratch / "many").exists():
        multiply(min((scratch / "four").glob("*/metrics.json")).parent, scratch / "many")
    for name, (runs, overrides, most) in CHECKS.items():
        timing = time_python("evaluate.py", f"output_dir={scratch / runs}", *overrides)
        save(
            "evaluation",
            name,
            {"seconds": timing.seconds, "target_seconds": most, "peak_megabytes": timing.peak_megabytes},
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case [scratch]:
            check(Path(scratch).absolute())
        case [name, output_dir]:
            save("evaluation", name, time_python("evaluate.py", f"output_dir={output_dir}").record())
        case _:
            sys.exit(__doc__)
