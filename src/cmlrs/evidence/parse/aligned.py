"""Tables whose columns are aligned with spaces, as in plain text."""

import re
from collections.abc import Sequence

from cmlrs.evidence.parse.statements import Span
from cmlrs.evidence.parse.tables import PERIOD, RULE, Row, is_datum, with_sections

_ALIGNED_CELL = re.compile(r"\(?[-−–]?[$€£]?\(?\.?\d(?:[\d,.]*\d)?\)?%?\)?|[-–—]{1,3}|\*|[Nn]/[Aa]")
_WORKING = re.compile(r"[=≈÷×] | / .*\d|[\])] ?\* ?\d")
_LOOSE_MARK = frozenset(("$", "€", "£", "%", ")", "(", "$(", ")%", "%)"))
_CHUNK = re.compile(r"\S+(?: \S+)*")
_LENGTH = re.compile(r"(?i:[a-z-]{3,12} (?:months|weeks) ended)")
_MAX_ALIGNED_LINE = 250


def aligned_cells(line: str) -> list[Span]:
    """The label and the cells of a line that ends in a row of numbers, or nothing for a line of prose."""
    if len(line) > _MAX_ALIGNED_LINE or line.rstrip()[-1:] not in "0123456789)%-–—*" or _WORKING.search(line):
        return []
    cells: list[Span] = []
    end, closing = len(line), None
    for token in reversed(line.split()):
        start = line.rfind(token, 0, end)
        if token in _LOOSE_MARK:
            if token[-1] in "%)":
                closing = closing or start + len(token)
            elif cells:
                cells[-1] = (start, cells[-1][1])
        elif _ALIGNED_CELL.fullmatch(token):
            cells.append((start, closing or start + len(token)))
            closing = None
        else:
            break
        end = start
    while cells and not is_datum(line[slice(*cells[-1])]) and line[cells[-1][0]].isdigit():
        cells.pop()  # A year that ends the label.
    if not cells or not any(is_datum(line[start:end]) for start, end in cells):
        return []
    label = line[: cells[-1][0]]
    if len(cells) == 1 and not (label.strip() and label.endswith(("  ", ".. ", "\t"))):
        return []
    return [(0, len(label)), *reversed(cells)]


def aligned_rows(text: str, above: Sequence[Span], lines: Sequence[Span]) -> list[Row]:
    """`above` are the lines that may hold the column headings."""
    heading_lines = [text[start:end] for start, end in above]
    rows, wrapped = [], ""
    for start, end in lines:
        line = text[start:end]
        if cells := aligned_cells(line):
            texts = [line[left:right].strip(" .\t") for left, right in cells]
            if wrapped and (line[:1] == " " or line[:1].islower()) and not wrapped.endswith(":"):
                texts[0] = f"{wrapped} {texts[0]}"
            elif wrapped:
                rows.append(Row((start, start), (), (wrapped,), (), ""))
            spans = tuple((start + left, start + right) for left, right in cells)
            rows.append(Row((start, end), spans, tuple(texts), _aligned_headings(heading_lines, line, cells), ""))
            wrapped = ""
        elif line.strip() and not RULE.fullmatch(line):
            wrapped = f"{wrapped} {line.strip()}".strip()
            rows.append(Row((start, end), ((start, end),), ("",), (), ""))
    return [row for row in with_sections(rows) if row.cells]


def _aligned_headings(heading_lines: list[str], line: str, cells: list[Span]) -> tuple[str, ...]:
    """By position where spacing was kept, and otherwise by counting the periods named."""
    headings = [""] * len(cells)
    for heading_line in heading_lines:
        periods = PERIOD.findall(heading_line) or _LENGTH.findall(heading_line)
        count = len(cells) - 1
        if periods and len(heading_line) < 120 and count % len(periods) == 0 and len(periods) > 1:
            if len(periods) == count or not periods[0][-1].isdigit():
                for place in range(count):
                    headings[place + 1] += " " + periods[place * len(periods) // count]
        elif "   " in line and "   " in heading_line:
            for chunk in _CHUNK.finditer(heading_line):
                for place, (left, right) in enumerate(cells[1:], 1):
                    if chunk.start() < right + 2 and chunk.end() > left - 2 and len(chunk[0]) < 50:
                        headings[place] += " " + chunk[0].strip("-=_")
    return tuple(heading.strip() for heading in headings)
