"""A table as CSV. Users' names stay text."""

import csv
import io

from fer.formatting import inert
from fer.report.blocks import Cell, Number, Table


def as_csv(table: Table) -> str:
    """A cell of two numbers, such as a mean and its deviation, takes two columns."""
    rows = [list(map(_plain, row)) for row in table.rows]
    columns = [
        (column, ending)
        for column in range(len(table.headings))
        for ending in dict.fromkeys(ending for row in rows for ending in row[column])
    ]
    text = io.StringIO()
    csv.writer(text).writerow(inert(table.headings[column] + ending) for column, ending in columns)
    csv.writer(text).writerows([row[column].get(ending) for column, ending in columns] for row in rows)
    return text.getvalue()


def _plain(cell: Cell) -> dict[str, Cell]:
    return dict(cell.plain) if isinstance(cell, Number) else {"": inert(cell)}
