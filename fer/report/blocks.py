"""What a report is made of. The page and the files beside it are both written from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from fer.evaluation.wording import p_text
from fer.runs.summary import Spread


class Number(str):
    """A formatted number. Any other text may be a user's, and is escaped."""

    plain: dict[str, str]  # what a CSV file holds in its place, by the ending of each column's heading

    def __new__(cls, text: str, plain: dict[str, str] | None = None) -> Self:
        number = super().__new__(cls, text)
        number.plain = plain or {"": text}
        return number


type Cell = str | int | None
NOT_MEASURED = Number("not measured")  # it stands in a column of numbers


def fixed(value: float | None, digits: int = 2, sign: str = "") -> Number | None:
    return None if value is None else Number(f"{value:{sign}z.{digits}f}")


def percentage(share: float | None, digits: int = 2, sign: str = "") -> Number | None:
    return fixed(None if share is None else 100 * share, digits, sign)


def plus_minus(spread: Spread) -> Number | None:
    mean, deviation = map(percentage, spread)
    return Number(f"{mean} ± {deviation}", {"": mean, " SD": deviation}) if mean and deviation else mean


def large(count: float | None) -> Number | None:
    """To three digits, as in 11.2 M."""
    if not count:
        return None
    rounded = float(f"{count:.3g}")
    unit, name = next(one for one in ((1e9, " G"), (1e6, " M"), (1e3, " k"), (1, "")) if rounded >= one[0])
    return Number(f"{rounded / unit:g}{name}", {"": f"{count:.0f}"})


def p_value(value: float | None) -> Number | None:
    return None if value is None else Number(p_text(value))


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    files: Mapping[str, bytes]  # by format; the page shows the SVG
    caption: str = ""
    photo: bool = False  # its colours must stay as they are in a dark theme
    in_paper: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    shown: int = 30  # rows on the page and in LaTeX; the CSV file holds them all
    in_paper: bool = False
    keys: int = 1  # leading columns that together name a row
    wide: bool = False  # it also gets LaTeX that spans two columns

    @classmethod
    def of(
        cls,
        title: str,
        rows: Sequence[Mapping[str, Cell]],
        caption: str = "",
        shown: int = 30,
        in_paper: bool = False,
        keys: int = 1,
    ) -> Table:
        """Leave out the columns that no row fills."""
        headings = [key for key in rows[0] if any(row[key] is not None for row in rows)]
        cells = [[row[key] for key in headings] for row in rows]
        return cls(title, headings, cells, caption, shown, in_paper, keys)

    def is_text(self, column: int) -> bool:
        return any(isinstance(row[column], str) and not isinstance(row[column], Number) for row in self.rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Table):
    """Counts, which the page shades, and which a figure draws for print."""

    shares: Sequence[Sequence[float]]
    figure: Figure


@dataclass(frozen=True, eq=False, kw_only=True)
class Gallery(Table):
    """A table whose rows the page shows as small pictures."""

    pictures: Sequence[tuple[bytes, str]]  # a PNG and its caption


class Statement(NamedTuple):
    text: str  # a sentence, less its full stop
    cites: Sequence[str] = ()  # keys of `references.toml`


@dataclass(frozen=True, eq=False)
class Prose:
    """Text for a paper."""

    title: str
    paragraphs: Sequence[Sequence[Statement]]

    @property
    def cites(self) -> list[str]:
        return list(dict.fromkeys(key for own in self.paragraphs for one in own for key in one.cites))


# A list holds blocks that stand side by side where the page is wide enough.
type Block = str | Table | Figure | Prose | list[Figure] | list[Matrix] | list[Table]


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
    missing: Sequence[str] = ()

    @property
    def parts(self) -> list[Table | Figure | Prose]:
        """The blocks that get files."""
        blocks = (block for section in self.sections for block in section.blocks)
        parts = (part for block in blocks for part in (block if isinstance(block, list) else [block]))
        return [part for part in parts if not isinstance(part, str)]
