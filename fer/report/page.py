"""Writes `report.html`, and beside it each table, figure and methods paragraph as files for a paper."""

import base64
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fer.files import slug, write_text
from fer.report.blocks import Chapter, Figure, Matrix, Prose, Table
from fer.report.latex import BREAKS, PAGE, as_latex, escaped, prose_as_latex
from fer.report.references import REFERENCES, as_bibtex, as_text
from fer.report.table_files import as_csv

type Part = Table | Figure | Prose
BIBLIOGRAPHY, PAPER = "references.bib", "results.tex"


def write_report(chapters: Sequence[Chapter], skipped: Sequence[str], folder: Path) -> Path:
    files = _write_files(chapters, folder)
    cited = {key for part in files if isinstance(part, Prose) for key in part.cites}
    write_text(folder / BIBLIOGRAPHY, "\n".join(as_bibtex(key) for key in REFERENCES if key in cited))
    templates = Environment(
        loader=PackageLoader("fer.report"),
        autoescape=lambda name: not str(name).endswith(".tex"),
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.globals |= {"chapters": chapters, "skipped": skipped, "files": files}
    templates.filters |= {
        "kind": lambda block: type(block).__name__,
        "embedded": _embedded,
        "breakable": lambda name: Markup("<wbr>").join(BREAKS.split(name)),  # joining escapes the parts
        "latex": escaped,
        "reference": as_text,
    }
    for name in (PAPER, "report.html"):
        write_text(folder / name, templates.get_template(name).render())
    return folder / "report.html"


def _write_files(chapters: Sequence[Chapter], folder: Path) -> dict[Part, dict[str, str]]:
    """Return each part's paths, by their format."""
    files: dict[Part, dict[str, str]] = {}
    stems = Counter[str]()
    for chapter in chapters:
        letters: dict[str, str] = {}
        for part in chapter.parts:
            stem = f"{slug(chapter.title)[:60]}_{slug(part.title)}".lower()
            stems[stem] += 1  # two names can differ only in what a file's name leaves out
            stem += f"--{stems[stem]}" * (stems[stem] > 1)
            files[part] = {}
            for (subfolder, suffix), content in _contents(part, letters).items():
                (folder / subfolder).mkdir(exist_ok=True)
                files[part][suffix] = f"{subfolder}/{stem}.{suffix}"
                (folder / files[part][suffix]).write_bytes(content)
    return files


def _contents(part: Part, letters: dict[str, str]) -> dict[tuple[str, str], bytes]:
    match part:
        case Figure():
            return {("figures", suffix): content for suffix, content in part.files.items()}
        case Prose():
            return {("text", "tex"): prose_as_latex(part).encode()}
    tables = {("tables", "csv"): as_csv(part).encode(), ("tables", "tex"): as_latex(part, letters).encode()}
    if part.wide:
        tables["tables", "wide.tex"] = as_latex(part, letters, PAGE).encode()
    return tables | (_contents(part.figure, letters) if isinstance(part, Matrix) else {})


def _embedded(content: bytes, format: str) -> str:
    return f"data:image/{format.replace('svg', 'svg+xml')};base64,{base64.b64encode(content).decode()}"
