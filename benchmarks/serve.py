"""Measures `fer serve` with eight callers, beside `fer predict` on the same pictures.

Usage: python -m benchmarks.serve

The pictures are SFEW's frames. Neither side's start-up counts. The callers share the machine with the
service, so their work counts against it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.timing import ROOT, save, time_python

DATA = Path(os.environ.get("FER_DATA_DIR", "data")).absolute()
CALLERS = 8


def predicted(paths: list[Path]) -> tuple[float, list[dict]]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "rows.jsonl")
        start_up, whole = (
            time_python("-m", "fer", "predict", *some, "--output", output).seconds
            for some in (paths[:1], paths)
        )
        return whole - start_up, [json.loads(line) for line in output.read_text().splitlines()]


def call(address: str, paths: list[Path]) -> list[tuple[float, list[dict]]]:
    """One caller sends its next picture as soon as it has an answer."""
    results = []
    with closing(HTTPConnection(address)) as connection:
        for path in paths:
            content, started = path.read_bytes(), time.perf_counter()
            connection.request("POST", "/predict", content)
            faces = json.load(connection.getresponse())["faces"]
            results.append((time.perf_counter() - started, [face | {"source": str(path)} for face in faces]))
    return results


def served(paths: list[Path]) -> tuple[float, list[tuple[float, list[dict]]]]:
    command = [sys.executable, "-m", "fer", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://(.+)/", process.stdout.readline())[1]
            call(address, paths[:1])
            started = time.perf_counter()
            with ThreadPoolExecutor(CALLERS) as pool:
                shares = list(pool.map(lambda first: call(address, paths[first::CALLERS]), range(CALLERS)))
            return time.perf_counter() - started, [result for share in shares for result in share]
        finally:
            process.terminate()


def main() -> None:
    paths = sorted((DATA / "sfew/images").glob("*/*.jpg"))
    (predict_seconds, rows), (serve_seconds, results) = predicted(paths), served(paths)
    expected = {(row["source"], row["face"]): row for row in rows if row["expression"]}
    answered = {(face["source"], face["face"]): face for _, faces in results for face in faces}
    median, slowest = np.percentile([1000 * seconds for seconds, _ in results], (50, 99))
    result = {
        "pictures": len(paths),
        "predict_pictures_a_second": round((len(paths) - 1) / predict_seconds, 1),
        "serve_pictures_a_second": round(len(paths) / serve_seconds, 1),
        "median_milliseconds": round(median),
        "99th_percentile_milliseconds": round(slowest),
        "same_answers": answered == expected,
        "cores": os.process_cpu_count(),
    }
    save("serve", "eight_callers", result)


if __name__ == "__main__":
    main()
