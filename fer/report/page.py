"""Writes `report.html`."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from fer.evaluation.results import GroupResult
from fer.files import write_text


def write_report(results: Sequence[GroupResult], folder: Path) -> Path:
    templates = Environment(loader=PackageLoader("fer.report"), autoescape=True, undefined=StrictUndefined)
    path = folder / "report.html"
    write_text(path, templates.get_template("report.html").render(results=results))
    return path
