import pandas as pd
import pytest

from tests.commands import TINY_CNN, TINY_MLP, evaluate, train
from tests.files import fer2013_rows, write_csv


def table(folder, name):
    (path,) = (folder / "tables").glob(f"*_{name}.csv")
    return pd.read_csv(path, index_col=0)


@pytest.fixture(scope="session")
def faces(tmp_path_factory):
    """Three image models, on data in which five test faces are copies of training faces."""
    root, rows = tmp_path_factory.mktemp("faces"), fer2013_rows(280)
    for row in range(1, 6):
        rows[-row][:2] = rows[row][:2]
    write_csv(root / "data/fer2013/fer2013.csv", rows)
    common = ("data=fer2013", f"data_dir={root / 'data'}", "model.batch_size=16", "model.lr=0.01")
    runs = {
        "shallow_cnn": train(root, *TINY_CNN, *common, "trainer.max_epochs=5"),
        "resnet_mini": train(
            root, "model=resnet_mini", "model.widths=[8,8]", *common, "trainer.max_epochs=5"
        ),
        "fast_cnn": train(root, "model=fast_cnn", "model.widths=[8,16]", *common, "trainer.max_epochs=5"),
    }
    return runs, evaluate(root)[1]


@pytest.fixture(scope="session")
def folds(tmp_path_factory, data_dir):
    """Two table models on three folds of frames that share clips. The perceptron has two seeds."""
    root = tmp_path_factory.mktemp("folds")
    models = {"svm": [("model=svm",)], "mlp": [(*TINY_MLP, f"seed={seed}") for seed in (0, 1)]}
    runs = {
        name: [
            [train(root, *job, f"fold={fold}", f"data_dir={data_dir}") for fold in range(3)] for job in jobs
        ]
        for name, jobs in models.items()
    }
    return runs, evaluate(root, "ensemble=average")[1]
