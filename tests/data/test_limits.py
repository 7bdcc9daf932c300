"""Tables and pictures past the stated limits, and data that is too large to shrink in memory."""

import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fer.models import image
from tests.commands import TINY_CNN, TINY_DATA, assert_refused, probabilities, python, train

# Far less than any of these files would take to read, beyond what the imports have taken.
CAPPED = """
import resource, sys
from pathlib import Path
import fer.data.own.datamodule, fer.data.sfew, fer.training.job
from fer.cli import main
held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 2**30,) * 2)
for job in sys.argv[2:]:
    try:
        main(["train", f"output_dir={sys.argv[1]}", *job.split()])
    except SystemExit as stop:
        assert stop.code == 1
sys.exit(1)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_each_limit_refuses_under_a_cap_on_memory(tmp_path):
    for name, size in (("huge.csv", 9 * 10**9), ("line.csv", 4 * 10**9)):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    (tmp_path / "long.csv").write_text("path,label\n" + "a.png,x\n" * 2_000_001)
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "stray"
    workbook.save(tmp_path / "corner.xlsx")
    column = pa.nulls(2_000_001, pa.binary())
    pq.write_table(pa.table({"image": column, "label": column}), tmp_path / "many.parquet")
    for name in "ab":
        (tmp_path / "pictures" / name).mkdir(parents=True)
        (tmp_path / "pictures" / name / "vast.ppm").write_bytes(b"P6 40000 40000 255\n")
    causes = {
        "fer2013 huge.csv": "limit of 8 GB",
        "fer2013 line.csv": "row of over 1 MB",
        "folder long.csv": "limit of 2,000,000 rows",
        "folder corner.xlsx": "out to XFD1048576",
        "folder many.parquet": "limit of 2,000,000 pictures",
        "folder pictures": "120 megapixels",
    }
    jobs = ["data=" + job.replace(" ", f" data.path={tmp_path}/") for job in causes]
    assert_refused(python("-c", CAPPED, tmp_path / "runs", *jobs), *causes.values())


def test_shrinking_each_batch_gives_what_shrinking_once_gives(tmp_path, monkeypatch):
    job = (*TINY_CNN, *TINY_DATA, "model.input_size=32", "model.test_crop=0.9")
    once = train(tmp_path, *job)
    monkeypatch.setattr(image, "MOST_BYTES_SHRUNK", 0)
    assert np.array_equal(probabilities(train(tmp_path, *job)), probabilities(once))
