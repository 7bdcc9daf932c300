"""`fer download`: fetches a data set into the data folder."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from fer.cli.console import out
from fer.data.download import DOWNLOADS, download
from fer.files import usual_data_dir


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="fer download", description="Fetch a data set and check it.")
    parser.add_argument("name", choices=DOWNLOADS)
    parser.add_argument(
        "--data-dir",
        type=Path,
        default=usual_data_dir(),
        help="where to put it (default: $FER_DATA_DIR, else data)",
    )
    options = parser.parse_args(arguments)
    os.environ.setdefault("KAGGLEHUB_VERBOSITY", "error")
    for item in DOWNLOADS[options.name]:
        out.print(f"{download(item, options.data_dir.expanduser())} is ready, and matches its checksum.")
