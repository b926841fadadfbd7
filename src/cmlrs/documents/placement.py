"""Lines and tables, worked out from where phrases lie on a page."""

import math
import re
from dataclasses import replace
from itertools import pairwise

from cmlrs.documents.grid import Cell, Row, is_figure, table_blocks
from cmlrs.documents.layout import BOLD, PLAIN, Block, Paragraph, tidy
from cmlrs.documents.phrases import PROSE_WORDS, Line, Phrase, unwrap

_SIDE_BY_SIDE = 4  # lines of prose beside prose that make a page one of several columns
_LABEL_LINES = 3  # lines of one phrase that may stand between two rows of a table
_PERIOD = re.compile(r"\b(?:19|20)\d\d\b|ended|quarter|months|as of|[a-z] [23]\d,", re.I)


def arrange(phrases: list[Phrase]) -> list[Block]:
    """From the top of the page down, unless prose stands in columns: then the file's own order is the best guide."""
    for phrase in phrases:
        phrase.text = tidy(phrase.text)
    phrases = [phrase for phrase in phrases if phrase.text]
    drawn = _lines(phrases)
    seen = _lines(sorted(phrases, key=lambda phrase: -(phrase.bottom + phrase.top)))
    in_columns = sum(map(_has_two_columns, seen)) - sum(map(_has_two_columns, drawn)) >= _SIDE_BY_SIDE
    lines = unwrap(_close_justified_gaps(drawn if in_columns else seen))
    blocks: list[Block] = []
    done = 0
    for first, end in _tables(lines):
        blocks += [_paragraph(line[0]) for line in lines[done:first]]
        blocks += table_blocks(_rows(lines[first:end]))
        done = end
    return blocks + [_paragraph(line[0]) for line in lines[done:]]


def _lines(phrases: list[Phrase]) -> list[Line]:
    lines: list[Line] = []
    for phrase in phrases:
        if lines and lines[-1][0].is_level_with(phrase.bottom, phrase.top):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.start) for line in lines]


def _has_two_columns(line: Line) -> bool:
    return len(line) > 1 and sum(phrase.is_prose for phrase in line) > 1


def _close_justified_gaps(lines: list[Line]) -> list[Line]:
    """A gap parts columns only if it is wide, or borders a figure, or is not spanned by the prose above or below."""
    closed = []
    for index, line in enumerate(lines):
        near = lines[max(index - 1, 0) : index + 2]
        around = [phrase for other in near if other is not line for phrase in other]
        prose = [phrase for phrase in around if phrase.is_prose][:20]
        if len(line) == 1 or not prose or any(is_figure(phrase.text) for other in near for phrase in other[1:]):
            closed.append(line)
            continue
        closed.append(kept := line[:1])
        for phrase in line[1:]:
            last = kept[-1]
            spanned = any(other.start < last.end and phrase.start < other.end for other in prose)
            if spanned and phrase.start - last.end < 2 * (last.top - last.bottom):
                kept[-1] = replace(
                    last, text=f"{last.text} {phrase.text}", end=phrase.end, bold=last.bold & phrase.bold
                )
            else:
                kept.append(phrase)
    return closed


def _tables(lines: list[Line]) -> list[tuple[int, int]]:
    """Runs of lines of several phrases, with the labels between them and the headings over their columns."""
    runs: list[tuple[int, int]] = []
    for index, line in enumerate(lines):
        if len(line) == 1:
            continue
        floor = runs[-1][1] if runs else 0
        between = lines[floor:index]
        if runs and len(between) <= _LABEL_LINES and _continues(lines[floor - 1], between, line):
            runs[-1] = runs[-1][0], index + 1
            continue
        first, margin = index, min(other[0].start for other in lines[index : index + 6])
        while first > max(floor, index - _LABEL_LINES) and _heads(lines[first - 1][0], lines[first][0], margin):
            first -= 1
        runs.append((first, index + 1))
    return runs


def _continues(above: Line, between: list[Line], line: Line) -> bool:
    """A table ends at wide prose, at a deep gap, and where a list of notes begins."""
    if _is_note(above) != _is_note(line):
        return False
    column = max(above[1].start, line[1].start, (line[0].start + line[-1].start) / 2)
    return all(upper[0].is_close_above(lower[0]) for upper, lower in pairwise([above, *between, line])) and all(
        other[0].end <= column or other[0].start > line[0].end for other in between
    )


def _is_note(line: Line) -> bool:
    return len(line) == 2 and len(line[0].text) <= 4 and line[1].text.count(" ") >= PROSE_WORDS


def _heads(phrase: Phrase, below: Phrase, margin: float) -> bool:
    """A heading over columns stands close above them, well clear of the labels at the margin."""
    return phrase.start > margin + 8 * (phrase.top - phrase.bottom) and phrase.is_close_above(below, 1)


def _rows(lines: list[Line]) -> list[Row]:
    """A heading's words are narrower than the columns that it heads, so it is stretched over them."""
    rows = [_row(line) for line in lines]
    body = next((index for index, line in enumerate(lines) if any(is_figure(phrase.text) for phrase in line[1:])), 0)
    labels_end = rows[body][0].end if lines[body][0].text[0].isalpha() else -math.inf
    columns: Row = []
    for row, line in zip(reversed(rows[:body]), reversed(lines[:body]), strict=True):
        headings = [cell for cell in row if cell.start > labels_end]
        if len(headings) > len(columns):
            columns = headings
            _widen(headings)
        elif len(headings) > 1:
            _share_out(headings, columns)
        elif headings and _PERIOD.search(line[-1].text):
            _stretch(headings[0], columns)
        _part(row)
    return rows


def _row(line: Line) -> Row:
    return _part([Cell(phrase.start, max(phrase.end, phrase.start + 0.01), [_paragraph(phrase)]) for phrase in line])


def _part(row: Row) -> Row:
    """No cell may reach into its neighbour's column, as overprinted text does."""
    for left, right in pairwise(row):
        right.start = max(right.start, left.end)
        right.end = max(right.end, right.start + 0.01)
    return row


def _widen(headings: Row) -> None:
    gaps = [right.start - left.end for left, right in pairwise(headings)] or [0]
    for cell, before, after in zip(headings, [gaps[0], *gaps], [*gaps, gaps[-1]], strict=False):
        margin = 0.3 * min(before, after, 2 * (cell.end - cell.start))
        cell.start, cell.end = cell.start - margin, cell.end + margin


def _share_out(headings: Row, columns: Row) -> None:
    """Give each heading an equal group of columns, if each is centred over its own."""
    size, leading = divmod(len(columns), len(headings))
    groups = [columns[start : start + size] for start in range(leading, len(columns), size)]
    if all(map(_is_centred, headings, groups)):
        for heading, group in zip(headings, groups, strict=True):
            heading.start, heading.end = group[0].start, group[-1].end


def _stretch(heading: Cell, columns: Row) -> None:
    """Over the first or last columns, as many as it is centred on."""
    groups = (columns[trim:] for trim in range(len(columns)))
    for group in (*groups, *(columns[:-trim] for trim in range(1, len(columns)))):
        if _is_centred(heading, group):
            heading.start, heading.end = group[0].start, group[-1].end
            return


def _is_centred(heading: Cell, group: Row) -> bool:
    start, end = group[0].start, group[-1].end
    return abs(heading.start + heading.end - start - end) / 2 < 0.45 * (end - start) / len(group)


def _paragraph(phrase: Phrase) -> Paragraph:
    return Paragraph(phrase.text, BOLD if phrase.bold else PLAIN)
