"""`fer.train`: one job, from settings to a finished run."""

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from fer.api.calls import public
from fer.api.configs import compose_config
from fer.api.overrides import PATH_KEYS, from_keywords, key_of
from fer.api.runs import FinishedRun
from fer.errors import FerError
from fer.feedback import note
from fer.files import slug
from fer.memory import large_imports
from fer.runs.identity import folders_of_job
from fer.runs.reader import Run
from fer.runs.writer import RunWriter
from fer.settings import suggesting
from fer.training.building import target_of
from fer.training.launch import writes_results

if TYPE_CHECKING:
    from pytorch_lightning import Callback
    from pytorch_lightning.loggers import Logger

    from fer.models.base import Classifier
    from fer.training.job import TrainingJob

# What a callback that monitors validation needs, unless the user says otherwise.
VALIDATING = ("trainer.check_val_every_n_epoch=1", "++data.validation=true")


@public
def train(
    *overrides: str,
    model: str | type[Classifier] | None = None,
    callbacks: str | Callback | Sequence[str | Callback] = (),
    logger: str | Logger | Sequence[str | Logger] = (),
    config_dir: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> FinishedRun | Any:
    """Train one model, as `fer train` does, and return the finished run.

        run = fer.train("trainer.max_epochs=3", model="fast_cnn", seed=1)

    Under torchrun or SLURM, the first process gets the run and the others get None.

    Args:
        overrides: Settings as on the command line.
        model: A model's name, or your own subclass of a model, which takes that model's recipe.
        callbacks: Lightning callbacks, or names from the config group `callbacks`.
        logger: Lightning loggers, or names from the config group `logger`. They join the run's own.
        config_dir: A folder of your own configs, as with `--config-dir`.
        settings: Settings as keywords. `trainer={"max_epochs": 3}` is `"trainer.max_epochs=3"`.

    Raises:
        FerError: For a wrong setting, or a file that is missing or damaged.
    """
    own: dict[str, list[Any]] = {}
    for group, given in (("callbacks", callbacks), ("logger", logger)):
        listed = list(given) if isinstance(given, list | tuple) else [given] if given else []
        own[group] = [one for one in listed if not isinstance(one, str)]
        if names := [one for one in listed if isinstance(one, str)]:
            settings[group] = names
    chosen = (
        _model_overrides(model)
        if isinstance(model, type)
        else from_keywords({"model": model} if model else {})
    )
    typed = [*chosen, *from_keywords(settings), *overrides]
    monitored = any(str(getattr(callback, "monitor", "")).startswith("val") for callback in own["callbacks"])
    own_configs = Path(config_dir) if config_dir else None
    config = compose_config("train", [*VALIDATING * monitored, *typed], own_configs)
    folder = run_job(config, typed, callbacks=own["callbacks"], loggers=own["logger"])
    return folder and FinishedRun(Run.read(folder))


def run_job(
    config: dict[str, Any],
    overrides: Sequence[str],
    *,
    reuse: bool = False,
    on_folder: Callable[[Path], None] = lambda _: None,
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
) -> Path | None:
    """Return the finished run's folder. A process that only shares the steps has none.

    With `reuse`, an earlier run of this very job is taken if it has finished, and carried on if not.
    """
    from fer.training.resume import resumed_config

    config = dict(config)
    resume, trust, rerun = config.pop("resume"), config.pop("trust"), config.pop("rerun")
    run = RunWriter(Path(str(resume)).expanduser()) if resume else None
    if run:
        config = resumed_config(run.folder, config, overrides, trust)
        if run.finished:
            stored = Run.read(run.folder)  # which names any damage
            on_folder(run.folder)
            finished = f"{run.folder} has already finished. To train on from its weights, use init_from=."
            if config["trainer"]["max_epochs"] != stored.config["trainer"]["max_epochs"]:
                raise FerError(finished)
            note(finished)
            return run.folder

    with large_imports():
        from fer.training.extras import with_callbacks
        from fer.training.job import TrainingJob

    config = with_callbacks(config, callbacks)
    if "input_size" in config["model"]:  # for a table's model, this would be a tenth of the job
        gc.collect()  # the last job's model and tensors
    with suggesting(config):
        job = TrainingJob(config, run, callbacks, loggers, trust)
    if not writes_results(config["trainer"]):
        job.assist()
        return None
    for folder in folders_of_job(job.config) if reuse and not run and not rerun else ():
        earlier = RunWriter(folder)
        with suppress(FerError):  # it is damaged, in another job's hands, or was trained on other data
            if not earlier.finished:
                with earlier.claimed():
                    job, run = TrainingJob(config, earlier, callbacks, loggers, trust), earlier
                note(f"Resuming {folder}, which was cut off. Add rerun=true to start it anew.")
                break
            if _has_data_of(Run.read(folder), job):
                on_folder(folder)
                note(f"Skipping this job, which has finished in {folder}. Add rerun=true to train it again.")
                return folder
    run = run or RunWriter.create(job.config, _telling(overrides))
    on_folder(run.folder)
    note(f"Training {config['model']['name']} on {config['data']['name']} in {run.folder}")
    with run.claimed():
        job.train(run)
    return run.folder


def _telling(overrides: Sequence[str]) -> str:
    """The typed settings that may set a run apart from others of its model, for its folder's name."""
    keys = {key_of(one): one.partition("=")[2] for one in overrides}
    unnamed = (*PATH_KEYS, "model.name", "model._target_")
    chosen = [key for key in keys if key.startswith(("experiment", "model.", "data.")) and key not in unnamed]
    return "_".join(f"{key.rpartition('.')[2]}-{slug(keys[key])}" for key in chosen)[:48]


def _has_data_of(run: Run, job: TrainingJob) -> bool:
    return run.metrics.fingerprint == job.data.samples.fingerprint


def _model_overrides(model: type) -> list[str]:
    """The recipe of the nearest ancestor that has a config, with this class in its place."""
    files = resources.files("fer.conf").joinpath("model").iterdir()
    recipes = {yaml.safe_load(file.read_bytes())["model"]["_target_"]: file.name for file in files}
    targets = list(map(target_of, model.__mro__))
    recipe = next((recipes[target].removesuffix(".yaml") for target in targets if target in recipes), None)
    if targets[0] in recipes:
        return [f"model={recipe}"]
    if not recipe and "fer.models.image.ImageClassifier" not in targets:
        raise FerError(f"{model.__name__} is not a model. Make it a subclass of one, or of ImageClassifier.")
    own = {"name": model.__name__, "_target_": targets[0]}
    return [f"model={recipe or 'own'}", *from_keywords({"model": own})]
