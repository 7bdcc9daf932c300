"""A table as CSV and as LaTeX. Users' names stay text in both."""

import csv
import io

from fer.formatting import inert
from fer.report.blocks import Number, Table

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or a row's end would take them as its options
    | dict.fromkeys("\r\n", " ")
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


def is_text(table: Table, column: int) -> bool:
    return any(type(row[column]) is str for row in table.rows)


def as_csv(table: Table) -> str:
    text = io.StringIO()
    for row in (table.headings, *table.rows):
        csv.writer(text).writerow(cell if isinstance(cell, Number) else inert(cell) for cell in row)
    return text.getvalue()


def as_latex(table: Table) -> str:
    """A bare `tabular`, which needs no package."""
    columns = "".join("l" if is_text(table, column) else "r" for column in range(len(table.headings)))
    head, *body = (
        " & ".join("--" if cell is None else str(cell).translate(LATEX) for cell in row) + r" \\"
        for row in (table.headings, *table.rows)
    )
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
