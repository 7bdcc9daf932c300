"""What a report is made of. The page and the files beside it are both written from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field


class Number(str):
    """A formatted number. Any other text may be a user's, and is escaped."""


type Cell = str | int | None
NOT_MEASURED = Number("not measured")  # it stands in a column of numbers


def fixed(value: float | None, digits: int = 2, sign: str = "") -> Number | None:
    return None if value is None else Number(f"{value:{sign}z.{digits}f}")


def percentage(share: float | None, digits: int = 2, sign: str = "") -> Number | None:
    return fixed(None if share is None else 100 * share, digits, sign)


def p_value(value: float) -> Number:
    return Number(f"{value:.3f}" if value >= 0.001 else f"{value:.1e}")


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    shown: int = 30  # rows on the page; the files hold them all

    @classmethod
    def of(
        cls, title: str, rows: Sequence[dict[str, Cell]] | Sequence[dict[str, str]], caption: str = ""
    ) -> Table:
        """Leave out the columns that no row fills."""
        headings = [key for key in rows[0] if any(row[key] is not None for row in rows)]
        return cls(title, headings, [[row[key] for key in headings] for row in rows], caption)


@dataclass(frozen=True)
class Matrix(Table):
    """Counts, each shaded by its share of its row."""

    shown: int = 1000


@dataclass(frozen=True)
class Figure:
    title: str
    content: bytes
    format: str = "svg"


@dataclass(frozen=True)
class Gallery:
    """Small pictures that wrap, or that keep to one strip."""

    title: str
    pictures: Sequence[tuple[bytes, str]]  # a PNG and its caption
    strip: bool = False


@dataclass(frozen=True)
class Missing:
    text: str


# A list holds blocks that stand side by side where the page is wide enough.
type Block = str | Table | Figure | Gallery | Missing | list[Figure] | list[Matrix]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Chapter:
    """All that is said of one group of runs, or of a study."""

    title: str
    sections: Sequence[Section]
    answer: Sequence[str] = ()  # sentences, of which the first is the headline
    missing: Sequence[str] = field(default_factory=list)
