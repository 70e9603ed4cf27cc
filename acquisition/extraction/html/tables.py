"""Tables of data, told from tables that only lay a page out."""

from lxml.etree import _Element as Element

from acquisition.extraction.html.flat_text import flat_text
from acquisition.extraction.html.tree import text_of

_WIDEST_SPAN = 100
_LONGEST_CELL = 1000
_PAGE_PARTS = ("table", "pre", "h1", "h2", "h3", "form")


def holds_data(table: Element) -> bool:
    if table.get("role") in ("presentation", "none"):
        return False
    rows = _rows(table)
    if len(rows) < 2:
        return False
    has_header = any(cell.tag == "th" for row in rows for cell in row)
    has_columns = max(map(len, rows)) > 1
    if has_header and has_columns:
        return table.find(".//h1") is None
    return (
        (has_header or has_columns)
        and next(table.iterdescendants(*_PAGE_PARTS), None) is None
        and all(len(text_of(cell)) <= _LONGEST_CELL for row in rows for cell in row)
    )


def grid(table: Element) -> list[list[str]]:
    """A cell that spans rows is repeated in each, so that every row can be quoted alone."""
    rows: list[list[str]] = []
    reaching_down: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(_rows(table)):
        row = {column: text for column, (text, until) in reaching_down.items() if number < until}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            text, height = flat_text(cell), _span(cell, "rowspan")
            for _ in range(_span(cell, "colspan")):
                row[column] = text
                if height > 1:
                    reaching_down[column] = (text, number + height)
                column, text = column + 1, ""
        rows.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return rows


def _rows(table: Element) -> list[list[Element]]:
    own = (row for row in table.iter("tr", "thead") if next(row.iterancestors("table")) is table)
    return [cells for row in own if (cells := list(row.iterchildren("td", "th")))]


def _span(cell: Element, attribute: str) -> int:
    span = cell.get(attribute, "").strip()[:6]
    return min(max(int(span), 1), _WIDEST_SPAN) if span.isdecimal() else 1
