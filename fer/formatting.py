"""Figures and users' names as text."""

FORMULA_STARTS = ("=", "+", "-", "@")


def percent(mean: float | None, deviation: float | None = None) -> str:
    if mean is None:
        return "–"
    return f"{100 * mean:.2f}" + ("" if deviation is None else f" ± {100 * deviation:.2f}")


def inert[T](cell: T) -> T | str:
    """For a CSV file or a workbook: a spreadsheet would run a name such as =SUM(A1) as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
