import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import files

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# The tests compare runs digit for digit, which only a CPU allows. FER_TEST_GPU=1 lets them use a GPU.
if not os.environ.get("FER_TEST_GPU"):
    os.environ["CUDA_VISIBLE_DEVICES"] = ""

# `scratch_folders` hides it, so that only tests which ask for the real data can find it.
REAL_DATA = os.environ.get("FER_DATA_DIR")


def pytest_configure(config):
    """pytest resets the warning filters that the commands set."""
    from fer.quiet import NOT_ACTIONABLE

    for message in (*NOT_ACTIONABLE, "The default load_merged_cells"):  # the last is pandas' to mend
        config.addinivalue_line("filterwarnings", f"ignore:{message}")


@pytest.fixture(scope="session", autouse=True)
def scratch_folders(tmp_path_factory):
    os.environ["FER_DATA_DIR"] = str(tmp_path_factory.mktemp("no_data"))  # not the checkout's own
    os.environ["FER_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def no_mps():
    """Apple's GPU has no variable that hides it."""
    import torch

    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("FER_TEST_GPU"):
            patch.setattr(torch.backends.mps, "is_available", lambda: False)
        yield


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("FER_DATA_DIR does not name the real data")
    return Path(REAL_DATA).absolute()


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    """A data folder of generated files. Tests that change a file write their own."""
    folder = tmp_path_factory.mktemp("data")
    files.write_csv(folder / "fer2013/fer2013.csv", files.fer2013_rows())
    files.write_sheet(folder / "sfew/SFEW.xlsx", files.sfew_rows())
    files.write_sfew_images(folder / "sfew/images")
    return folder
