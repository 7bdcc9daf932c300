"""Numbers and lists inside a sentence."""

from collections.abc import Iterable


def p_text(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.1e}"


def points(share: float) -> str:
    return f"{100 * abs(share):.2f} points" if abs(share) >= 0.00005 else "less than 0.01 points"


def listed(names: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, names)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"
