"""The tutorial, in a real Jupyter kernel, and what the functions owe the program that calls them."""

import nbformat
from nbclient import NotebookClient

from tests.commands import ROOT, python


def test_the_tutorial_runs_in_jupyter_with_bars_and_no_stray_line(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("<progress" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert "p_happy" in outputs[-1].data["text/html"]
    assert (tmp_path / "outputs/tutorial/model.onnx").exists()


SCRIPT = """
import gc, logging, os, signal, sys, warnings
import cv2, numpy, torch
import fer

def state():
    loggers = [logging.getLogger(name) for name in ("", "pytorch_lightning", "torch.onnx", "onnxscript")]
    return {
        "environment": dict(os.environ), "argv": list(sys.argv), "folder": os.getcwd(),
        "filters": list(warnings.filters), "loggers": [(one.level, list(one.handlers)) for one in loggers],
        "signals": [signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)],
        "threads": (torch.get_num_threads(), cv2.getNumThreads()), "random": torch.initial_seed(),
        "garbage": (gc.isenabled(), gc.get_freeze_count()),
    }

def work(seed):
    tiny = ("data=synthetic", "data.count=70", "trainer.max_epochs=1", "model.widths=[4,4]")
    runs = [fer.train(*tiny, model=model, seed=seed) for model in ("fast_cnn", "shallow_cnn")]
    assert fer.list_runs("outputs")[-2:] == runs
    assert len(fer.evaluate().table) == 2
    model = fer.export(runs[0], "model.onnx", calibrate=False)
    assert len(fer.predict(numpy.zeros((48, 48), "uint8"), model=model, detect=False)) == 1

# The libraries that ferlab imports set up loggers and filters of their own, once.
import matplotlib.pyplot, onnxscript, pandas, pytorch_lightning, sklearn.svm, torch._dynamo, torch.onnx
before = state()
work(0)
once = state()
work(1)
print([key for key in before if once[key] != state()[key] or (before[key] != once[key] and key != "filters")])
"""


def test_the_functions_work_twice_and_leave_the_process_as_it_was(tmp_path):
    result = python("-c", SCRIPT, cwd=tmp_path)
    assert (result.out, result.err) == ("[]\n", "")
