"""The paper's TeX as plain text, by section. It knows the commands that this one paper uses, and no others."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

TEX = "paper/CM_LRS_arXiv_Paper.tex"

Span = tuple[int, int]

_COMMENT = re.compile(r"(?<!\\)%.*")
_HEADING = re.compile(r"\\(section|subsection)\{")
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_BIBITEM = re.compile(r"\\bibitem\[([^\[\]()]*)\((\d+)\)\]\{([^{}]*)\}")
_REFERENCE = re.compile(r"\\(ref|citep|citet)\{([^{}]*)\}")
_LAYOUT = re.compile(
    r"\\begin\{tabularx?\}\S*|\\(?:begin|end)\{\w+\}(?:\[[^\[\]]*\])?|\\(?:label|bibliographystyle)\{[^{}]*\}"
    r"|\\(?:setlength|renewcommand|multirow)\{[^{}]*\}\{[^{}]*\}|\\parbox\{[^{}]*\}|\\(?:sub)?section\*"
)
_SYMBOLS = {
    **{r"\%": "%", r"\$": "$", r"\&": "&", r"\_": "_", r"\{": "{", r"\}": "}", r"\\": " ", "&": " | "},
    **{"\\ ": " ", r"\,": " ", r"\;": " ", "~": " ", "--": "–", "``": "“", "''": "”", "`": "'", r"\bar{r}": "mean r"},
    **{r"\rho": "ρ", r"\geq": "≥", r"\in": "∈", r"\sum": "Σ", r"\cdot": "·", r"\times": "×"},
    **{r"\dots": "...", r"\ldots": "...", r"\footnote": " ", r"\thanks": " "},
}
_TOKEN = re.compile(r"\\bar\{r\}|\\[a-zA-Z]+|\\.|--|``|''|[`~&${}]")
_ITEM_LABEL = re.compile(r"\\item\[([^\[\]]*)\]")
_CELL = re.compile(r" ?([^|]*?) ?\|")
_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\bInc)(?<!\be\.g)(?<!\b[A-Z])[.?]”? (?=[A-Z“])")


@dataclass(frozen=True)
class Section:
    """A section or a table. Each paragraph, list item, caption and table row is one line."""

    name: str
    lines: tuple[str, ...]
    numbers: tuple[int, ...]  # of each line, in the TeX

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def cells(self) -> list[list[Span]]:
        """Where each cell of a table stands in the text, row by row, without the header."""
        rows = []
        for line, start in zip(self.lines, self._starts, strict=False):
            if "|" in line:
                rows.append([(start + cell.start(1), start + cell.end(1)) for cell in _CELL.finditer(f"{line}|")])
        return rows[1:]

    @cached_property
    def rows(self) -> list[list[str]]:
        return [[self.text[start:end] for start, end in row] for row in self.cells]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def line_at(self, offset: int) -> int:
        return self.numbers[bisect_right(self._starts, offset) - 1]

    def sentence_at(self, start: int, end: int) -> str:
        """The whole sentences that hold a span of the text, or its whole table row."""
        index = bisect_right(self._starts, start) - 1
        line, offset = self.lines[index], self._starts[index]
        breaks = [] if "|" in line else [found.end() for found in _SENTENCE_END.finditer(line)]
        first = max((position for position in breaks if position <= start - offset), default=0)
        last = min((position for position in breaks if position >= end - offset), default=len(line))
        return line[first:last].strip(" |")


@dataclass(frozen=True)
class Paper:
    """All that the paper prints but its bibliography, under names such as `Abstract`, `5.4`, `Table 5` and `C`."""

    sections: Mapping[str, Section]


def read_paper(release: Path) -> Paper:
    return parse_paper((release / TEX).read_text(encoding="utf-8", errors="replace"))


def parse_paper(tex: str) -> Paper:
    placed = list(_placed_lines(tex))
    names = {label: name.removeprefix("Table ") for name, _, line in placed for label in _LABEL.findall(line)}
    names |= {key: f"{authors}, {year}" for authors, year, key in _BIBITEM.findall(tex)}
    sections: dict[str, dict[int, str]] = defaultdict(dict)
    for name, number, line in placed:
        if text := _plain(line, names):
            sections[name][number] = text
    return Paper({name: Section(name, tuple(lines.values()), tuple(lines)) for name, lines in sections.items()})


def _placed_lines(tex: str) -> Iterator[tuple[str, int, str]]:
    """Each printed line with the name of its section, numbered as LaTeX numbers them."""
    name, inside = "", None  # `inside` is a table, or "" for the bibliography
    section, subsection, table, appendix = 0, 0, 0, False
    for number, raw in enumerate(tex.splitlines(), 1):
        line = _COMMENT.sub("", raw).strip()
        if heading := _HEADING.match(line):
            section, subsection = (section + 1, 0) if heading[1] == "section" else (section, subsection + 1)
            name = (chr(ord("@") + section) if appendix else str(section)) + (f".{subsection}" if subsection else "")
        elif line.startswith(r"\title{"):
            name = "Title"
        elif line.startswith(r"\begin{abstract}"):
            name = "Abstract"
        elif line.startswith(r"\appendix"):
            section, appendix = 0, True
        elif line.startswith(r"\begin{table}"):
            table += 1
            inside = f"Table {table}"
        elif line.startswith(r"\begin{thebibliography}"):
            inside = ""
        if line and (place := name if inside is None else inside):
            yield place, number, line
        if line.startswith((r"\end{table}", r"\end{thebibliography}")):
            inside = None
        elif line.startswith(r"\end{abstract}"):
            name = "Bottom line"


def _plain(line: str, names: Mapping[str, str]) -> str:
    def reference(found: re.Match[str]) -> str:
        text = "; ".join(names.get(key, key) for key in found[2].split(","))
        return f"({text})" if found[1] == "citep" else text

    line = _ITEM_LABEL.sub(r"\1", _LAYOUT.sub("", _REFERENCE.sub(reference, line)))
    return " ".join(_TOKEN.sub(lambda token: _SYMBOLS.get(token[0], ""), line).split())
