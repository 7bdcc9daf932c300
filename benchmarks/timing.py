"""Times whole processes, and keeps the results."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks/results"


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: int
    output: str

    def record(self) -> dict[str, Any]:
        """With the tables that the command printed, and no paths."""
        lines = [
            line
            for line in self.output.splitlines()
            if line and not line.startswith(("Accuracy", "Report", "An ensemble needs"))
        ]
        return self._asdict() | {"output": lines}


def time_python(*arguments: object, checkout: Path = ROOT) -> Timing:
    """Another checkout runs in its own `.venv`."""
    started = time.perf_counter()
    command = [
        sys.executable if checkout == ROOT else str(checkout / ".venv/bin/python"),
        *map(str, arguments),
    ]
    with subprocess.Popen(command, cwd=checkout, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    kilobytes = usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1)
    return Timing(round(time.perf_counter() - started, 2), kilobytes // 1024, output)


def newest_metrics(output_dir: Path) -> dict[str, Any]:
    newest = max(output_dir.glob("*/metrics.json"), key=lambda path: path.stat().st_mtime)
    return json.loads(newest.read_bytes())


def save(name: str, key: str, result: dict[str, Any]) -> None:
    """Replace one entry of `results/NAME.json`, so that a benchmark can be run in parts."""
    path = RESULTS / f"{name}.json"
    results = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(results | {key: result}, indent=2) + "\n")
    print(key, json.dumps(result), flush=True)
