"""Writes `report.html`, and beside it each table and figure as a file."""

import base64
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fer.files import slug, write_text
from fer.report.blocks import Chapter, Figure, Matrix, Table
from fer.report.pictures import png
from fer.report.table_files import as_csv, as_latex, is_text
from fer.runs.confusion import confusion_figure


def write_report(chapters: Sequence[Chapter], skipped: Sequence[str], folder: Path) -> Path:
    for chapter in chapters:
        for section in chapter.sections:
            for block in section.blocks:
                for part in block if isinstance(block, list) else [block]:
                    _write_files(part, chapter.title, folder)
    templates = Environment(
        loader=PackageLoader("fer.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"kind": lambda block: type(block).__name__, "embedded": _embedded}
    templates.filters["breakable"] = _breakable
    templates.tests["text_in"] = is_text
    path = folder / "report.html"
    write_text(path, templates.get_template("report.html").render(chapters=chapters, skipped=skipped))
    return path


def _write_files(block: object, chapter: str, folder: Path) -> None:
    def write(subfolder: str, title: str, suffix: str, content: bytes) -> None:
        (folder / subfolder).mkdir(exist_ok=True)
        stem = f"{slug(chapter)[:60]}_{slug(title)}".lower()
        # Two names can differ only in what a file's name leaves out.
        stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        paths = (folder / subfolder / f"{name}.{suffix}" for name in stems)
        next(path for path in paths if not path.exists()).write_bytes(content)

    if isinstance(block, Figure):
        write("figures", block.title, block.format, block.content)
    if isinstance(block, Table):
        write("tables", block.title, "csv", as_csv(block).encode())
        write("tables", block.title, "tex", as_latex(block).encode())
    if isinstance(block, Matrix):
        counts = [[int(cell or 0) for cell in row[1:]] for row in block.rows]
        write("figures", block.title, "png", png(confusion_figure(counts, block.headings[1:])))


def _embedded(content: bytes, format: str) -> str:
    return f"data:image/{format.replace('svg', 'svg+xml')};base64,{base64.b64encode(content).decode()}"


def _breakable(name: str) -> Markup:
    """Unbroken, a long name would push a table's numbers off a phone's screen. Joining escapes the parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[_=/])|(?<=\.)(?=[a-z])", name))
