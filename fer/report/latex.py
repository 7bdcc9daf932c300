"""Tables and prose as LaTeX that needs no package, and that fits one column of a two-column page."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from fer.report.blocks import Cell, Number, Prose, Table

COLUMN = 218  # points: the narrowest of the usual styles
GAP = 5  # points between two columns
SIZES = (8, 7)  # points
ROOMY_TEXT, LEAST_TEXT = 10, 7  # ems, to which a column of text may be wrapped
# The widths of Computer Modern's letters at 7 points, in ems and rounded up. Times is narrower.
WIDTHS = {
    "il.,:;'![]| ": 0.34,
    "fjrst()-": 0.46,
    "mwMW%=+±×@<>&#": 0.96,
    "ABCDEFGHKLNOPQRSTUVXYZ": 0.82,
    "_": 0.42,
}
WIDTH_OF = {letter: width for letters, width in WIDTHS.items() for letter in letters}
BREAKS = re.compile(r"(?<=[_=/,])(?=\S)|(?<=\.)(?=[a-z])")  # where a long name may go on to the next line
ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or a row's end would take them as its options
    | dict.fromkeys("\r\n\t", " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "–": "--",
    }
)


def escaped(text: str) -> str:
    """Names such as `augment.flip=false` may break, though not by hyphens."""
    return r"\allowbreak{}".join(part.translate(ESCAPES) for part in re.split(r"(?<=[_=/])(?=\S)", text))


def prose_as_latex(prose: Prose) -> str:
    paragraphs = (
        "\n".join(escaped(text) + rf"~\cite{{{','.join(cites)}}}" * bool(cites) + "." for text, cites in own)
        for own in prose.paragraphs
    )
    return "\\begin{sloppypar}\n" + "\n\n".join(paragraphs) + "\n\\end{sloppypar}\n"


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[Cell]
    text: bool

    @property
    def natural(self) -> float:
        """Its width in ems, if only its heading wraps."""
        return max(map(_ems, [*_words(self.heading), *map(_shown, self.cells)]))

    def at_most(self, ems: float) -> float:
        return min(self.natural, max(ems, *map(_ems, _words(self.heading)))) if self.text else self.natural


def as_latex(table: Table) -> str:
    """Shrink the type, then wrap the text, and at last stack the columns that still do not fit."""
    rows = table.rows[: table.shown]
    columns = [
        Column(name, [row[at] for row in rows], table.is_text(at)) for at, name in enumerate(table.headings)
    ]
    size = SIZES[0] if _fits(columns, SIZES[0], ROOMY_TEXT) else SIZES[1]
    keys = columns[: table.keys]
    if not keys and not _fits(columns, size, LEAST_TEXT):  # then only a number can tie the parts of a row
        keys = [Column("", list(range(1, len(rows) + 1)), text=False)]
    parts = [keys]
    for column in columns[table.keys :]:
        if len(parts[-1]) > len(keys) and not _fits([*parts[-1], column], size, LEAST_TEXT):
            parts.append(keys)
        parts[-1] = [*parts[-1], column]
    body = "\\\\ \\noalign{\\medskip}\n".join(_tabular(part, size) for part in parts)
    if parts[1:]:
        body = f"\\begin{{tabular}}{{@{{}}l@{{}}}}\n{body}\\end{{tabular}}%\n"
    font = rf"\fontsize{{{size}}}{{{size + 1.5}}}\selectfont\renewcommand{{\arraystretch}}{{1.2}}"
    return rf"{{{font}\setlength{{\tabcolsep}}{{{GAP / 2}pt}}%" + f"\n{body}}}%\n"


def _fits(columns: Sequence[Column], size: int, text: float) -> bool:
    return size * sum(column.at_most(text) for column in columns) + GAP * (len(columns) - 1) <= COLUMN


def _tabular(columns: Sequence[Column], size: int) -> str:
    text = next((ems for ems in range(COLUMN // size, 2, -1) if _fits(columns, size, ems)), 2)
    widths = [column.at_most(text) for column in columns]
    spare = (COLUMN - GAP * (len(columns) - 1)) / size - sum(widths)
    headings = []
    for column, width in zip(columns, widths, strict=True):
        extra = max(0, _ems(column.heading) - width)
        if extra <= spare:
            spare, width = spare - extra, width + extra
        headings.append(_stacked(_lines(_words(column.heading), width), column.text, "b"))
    cells = [
        [_cell(cell, column.text, width) for cell in column.cells]
        for column, width in zip(columns, widths, strict=True)
    ]
    head, *body = (" & ".join(row) + r" \\" for row in (headings, *zip(*cells, strict=True)))
    alignment = "".join("l" if column.text else "r" for column in columns)
    lines = [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}%"]) + "\n"


def _cell(cell: Cell, text: bool, width: float) -> str:
    shown = _shown(cell)
    if isinstance(cell, Number):
        return shown.translate(ESCAPES).replace(r" $\pm$ ", r"\,$\pm$\,").replace("-", "$-$")
    pieces = [
        piece for word in _words(shown) for piece in ([word] if _ems(word) <= width else _split(word, width))
    ]
    return _stacked(_lines(pieces, width), text, "t")


def _split(word: str, width: float) -> list[str]:
    pieces = BREAKS.split(word)
    return [
        part
        for piece in pieces
        for part in (
            [piece] if _ems(piece) <= width else textwrap.wrap(piece, int(width), drop_whitespace=False)
        )
    ]


def _words(text: str) -> list[str]:
    """Each with the space before it, so that joining them gives the text."""
    return [
        part
        for word in re.split(r"(?= [^%])", text)
        for part in (BREAKS.split(word) if _ems(word) > 8 else [word])
    ]


def _lines(pieces: Sequence[str], width: float) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and _ems(lines[-1] + piece) > width + 1e-6:
            lines.append("")
        lines[-1] += piece
    return [line.strip().translate(ESCAPES) for line in lines]


def _stacked(lines: Sequence[str], text: bool, edge: str) -> str:
    if len(lines) == 1:
        return lines[0]
    stack = r"\\[-.25em]".join(lines)
    return rf"\begin{{tabular}}[{edge}]{{@{{}}{'l' if text else 'r'}@{{}}}}{stack}\end{{tabular}}"


def _shown(cell: Cell) -> str:
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def _ems(text: str) -> float:
    return sum(
        WIDTH_OF.get(letter, 0.63 if letter in "bdhnpu" else 0.57)
        for letter in text.strip().replace(" ± ", " ±")
    )
