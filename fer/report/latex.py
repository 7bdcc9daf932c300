"""Tables and prose as LaTeX that needs no package, and that fits one column of a two-column page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fer.report.blocks import Cell, Number, Prose, Table

COLUMN = 218  # points: the narrowest of the usual styles
PAGE = 2 * COLUMN + 10  # points, across both columns
GAP = 4  # the least points between two columns
SIZES = (8, 7)  # points
LEAST_TEXT = 7  # ems, to which a column of text may be wrapped
# The widths of Computer Modern's letters at 7 points, in ems and rounded up. Times is narrower.
WIDTHS = {
    "il.,:;'![]| ": 0.34,
    "fjrst()-_": 0.46,
    "bdhnpu": 0.63,
    "ABCDEFGHKLNOPQRSTUVXYZ": 0.82,
    "mwMW%=+±×@<>&#": 0.96,
}
WIDTH_OF = {letter: width for letters, width in WIDTHS.items() for letter in letters}
BREAKS = re.compile(r"(?<=[_=/,])(?=\S)|(?<=\.)(?=[a-z])")  # where a long name may go on to the next line
SETTINGS = re.compile(r"(?: \S+=\S+)+(?: etc\.)?")  # in a model's name
NOTE = "\0"  # before a note's letter, until that is raised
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
    """For running text, in which a name such as `test_flip=false` may break."""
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

    def width(self, text: float) -> float:
        """In ems, if its heading wraps, and its text at that width."""
        heading, cells = max(map(_ems, _words(self.heading))), max(_ems(_shown(cell)) for cell in self.cells)
        return max(heading, min(cells, text) if self.text else cells)


def as_latex(table: Table, letters: dict[str, str], line: int = COLUMN) -> str:
    """To fit, shrink the type, move names' settings into notes, wrap the text, and at last stack the columns.

    `letters` gathers the notes' marks, so that a model has the same one in every table.
    """
    rows = table.rows[: table.shown]
    columns = [
        Column(name, [row[at] for row in rows], table.is_text(at)) for at, name in enumerate(table.headings)
    ]
    notes: dict[str, str] = {}
    if not _fits(columns, SIZES[-1], line, line):
        columns = [
            replace(one, cells=[_noted(cell, letters, notes) for cell in one.cells]) for one in columns
        ]
    size = next((size for size in SIZES if _fits(columns, size, line, line)), SIZES[-1])
    stack = _stack(columns[: table.keys], columns[table.keys :], size, line)
    parts = [_tabular(part, size, line) for part in stack]
    if notes:
        parts.append(
            " ".join(rf"\textsuperscript{{{mark}}}{escaped(text)}" for mark, text in sorted(notes.items()))
        )
    font = rf"\fontsize{{{size}}}{{{size + 1.5}}}\selectfont\raggedright"
    spacing = rf"\renewcommand{{\arraystretch}}{{1.2}}\setlength{{\tabcolsep}}{{{GAP / 2}pt}}"
    body = "\\par\\smallskip\n".join(parts)
    return f"\\noindent\\begin{{minipage}}{{\\linewidth}}{font}\n{spacing}\n{body}\n\\end{{minipage}}%\n"


def _noted(cell: Cell, letters: dict[str, str], notes: dict[str, str]) -> Cell:
    def mark(settings: re.Match[str]) -> str:
        turn, letter = divmod(len(letters), 26)
        own = letters.setdefault(settings[0], chr(ord("a") + letter) * (turn + 1))
        notes[own] = settings[0].strip()
        return NOTE + own

    return SETTINGS.sub(mark, cell) if isinstance(cell, str) and not isinstance(cell, Number) else cell


def _fits(columns: Sequence[Column], size: int, text: float, line: int) -> bool:
    return size * sum(column.width(text) for column in columns) + GAP * (len(columns) - 1) <= line


def _stack(keys: list[Column], others: list[Column], size: int, line: int) -> list[list[Column]]:
    """The fewest parts that fit, of nearly equal size, each with the columns that name the rows."""
    for count in range(1, len(others) + 1):
        if count > 1 and not keys:
            keys = [Column("", list(range(1, len(others[0].cells) + 1)), text=False)]
        parts = [
            keys + others[at * len(others) // count : (at + 1) * len(others) // count] for at in range(count)
        ]
        if all(_fits(part, size, LEAST_TEXT, line) for part in parts):
            break
    return parts if others else [keys]


def _tabular(columns: Sequence[Column], size: int, line: int) -> str:
    text = next((ems for ems in range(line // size, 2, -1) if _fits(columns, size, ems, line)), 2)
    widths = [column.width(text) for column in columns]
    spare, headings = (line - GAP * (len(columns) - 1)) / size - sum(widths), []
    for column, width in zip(columns, widths, strict=True):
        extra = _ems(column.heading) - width
        extra *= 0 < extra <= spare  # a heading keeps to one line while there is room
        spare -= extra
        headings.append(_wrapped(column.heading, width + extra, column.text, "b"))
    cells = [
        [_cell(cell, one.text, width) for cell in one.cells]
        for one, width in zip(columns, widths, strict=True)
    ]
    head, *body = (" & ".join(row) + r" \\" for row in (headings, *zip(*cells, strict=True)))
    alignment = "".join("l" if column.text else "r" for column in columns)
    opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{alignment}@{{}}}}"
    return "\n".join([opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular*}"])


def _cell(cell: Cell, text: bool, width: float) -> str:
    if not isinstance(cell, Number):
        return _wrapped(_shown(cell), width, text, "t")
    number = cell.translate(ESCAPES).replace(r" $\pm$ ", r"\,$\pm$\,")
    return re.sub("^-", "$-$", number)


def _words(text: str) -> list[str]:
    """Each with the space before it, so that joining them gives the text."""
    words = re.split(r"(?= [^%])", text)
    return [part for word in words for part in (BREAKS.split(word) if _ems(word) > LEAST_TEXT else [word])]


def _wrapped(text: str, width: float, left: bool, edge: str) -> str:
    lines = [""]
    for word in _words(text):
        for piece in [word] if _ems(word) <= width else re.findall(f"(?s).(?:{NOTE}[a-z]+)?", word):
            if lines[-1] and _ems(lines[-1] + piece) > width + 1e-6:
                lines.append("")
            lines[-1] += piece
    stack = r"\\[-.25em]".join(line.strip().translate(ESCAPES) for line in lines)
    stack = re.sub(f"{NOTE}([a-z]+)", r"\\textsuperscript{\1}", stack)
    return (
        rf"\begin{{tabular}}[{edge}]{{@{{}}{'l' if left else 'r'}@{{}}}}{stack}\end{{tabular}}"
        if lines[1:]
        else stack
    )


def _shown(cell: Cell) -> str:
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def _ems(text: str) -> float:
    return sum(WIDTH_OF.get(letter, 0.57) for letter in text.strip().replace(" ± ", " ±").replace(NOTE, ""))
