"""`fer.train`, and what all of the functions owe the program that calls them."""

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from torch import nn

import fer
from fer.models.image import ImageClassifier, Normalise
from fer.models.shallow_cnn import ShallowCNN
from tests.commands import TINY_CNN, TINY_DATA, metrics, probabilities, python, train


def test_python_and_the_command_train_the_same_model(tmp_path):
    settings = {"data": "synthetic", "data.count": 140, "seed": np.int64(1), "trainer": {"max_epochs": 2}}
    run = fer.train(*TINY_CNN[1:3], model="shallow_cnn", output_dir=tmp_path / "a, [é]", **settings)
    assert run.folder.parent.name == "a, [é]"
    command = train(tmp_path / "command", *TINY_CNN, *TINY_DATA, "seed=1")
    assert np.array_equal(probabilities(run.folder), probabilities(command))


class Doubled(ShallowCNN):
    def forward(self, pixels):
        return 2 * super().forward(pixels)


class Linear(ImageClassifier):
    def build_network(self):
        return nn.Sequential(Normalise([127.5], [64.0]), nn.Flatten(), nn.Linear(48 * 48, 7))


def test_a_class_takes_its_ancestors_recipe_and_its_own_name(tmp_path):
    plain, doubled = (
        fer.train(*TINY_CNN[1:], *TINY_DATA, model=model, output_dir=tmp_path)
        for model in (ShallowCNN, Doubled)
    )
    assert [metrics(run.folder)["model"] for run in (plain, doubled)] == ["shallow_cnn", "Doubled"]
    assert metrics(plain.folder)["parameters"] == metrics(doubled.folder)["parameters"]
    assert not np.allclose(probabilities(plain.folder), probabilities(doubled.folder))
    own = fer.train(*TINY_DATA, "trainer.max_epochs=1", model=Linear, output_dir=tmp_path)
    assert metrics(own.folder)["parameters"] == (48 * 48 + 1) * 7


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"epochs": 3}, "The nearest one is trainer.max_epochs"),
        ({"model": "lenet"}, "Choose from"),
        ({"model": dict}, "dict is not a model"),
        ({"seed": object()}, "type object"),
        ({"resume": "nowhere"}, "nowhere is not a run folder"),
    ],
)
def test_faults_are_raised(settings, cause):
    with pytest.raises(fer.FerError, match=cause):
        fer.train(**settings)


def test_it_works_inside_another_hydra_application(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42")
    with initialize_config_dir(str(tmp_path)):
        fer.train(*TINY_DATA, model="mlc", output_dir=tmp_path)
        assert compose("theirs").answer == 42


def test_importing_loads_no_large_library():
    code = "import sys, fer; print(sorted({'torch', 'hydra', 'pandas', 'cv2'} & set(sys.modules)))"
    assert python("-c", code).out == "[]\n"
