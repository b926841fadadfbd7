"""True facts read from documents by simple rules that share no code with the checker."""

import calendar
import re
from dataclasses import dataclass
from decimal import Decimal

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
MONTHS = calendar.month_name[1:]

_CELL = re.compile(r"[$€£]?\s*(\d{1,3}(?:,\d{3})*(?:\.\d)?)")
_NOT_MONEY = re.compile(
    r"(?i)share|unit|number|employee|%|percent|rate|price|ratio|margin|day|year|\d|averag|store|count"
)
_IN_PROSE = re.compile(
    r"(?P<symbol>[$€£])(?P<amount>\d{1,3}(?:,\d{3})*(?:\.\d+)?)(?: (?P<scale>million|billion))?(?![,.]?\d)"
    r"|(?<![\d.(-])(?P<percent>\d{1,3}(?:\.\d+)?)%"
    rf"|(?P<month>{'|'.join(MONTHS)}) (?P<day>\d\d?), (?P<year>\d{{4}})"
)


@dataclass(frozen=True)
class Cell:
    """An amount in a table whose columns are years."""

    label: str
    year: int
    value: Decimal  # in full units
    step: Decimal
    symbol: str
    page: int
    table: int


@dataclass(frozen=True)
class Phrase:
    """A figure in a sentence, with the words on each side of it."""

    before: str
    after: str
    kind: str  # amount | percent | date
    value: Decimal | tuple[int, int, int]
    step: Decimal
    symbol: str
    page: int


def cells(document):
    found, count = [], 0
    for page in document.pages:
        for table in re.finditer(r"(?m)(?:^\|.*\n?)+", page.text):
            count += 1
            rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table[0].splitlines()]
            caption = page.text[max(table.start() - 200, 0) : table.start()].rpartition("|")[2]
            found += _table_cells(rows, caption, page.number, count)
    return found


def _table_cells(rows, caption, page, table):
    head = " ".join(" ".join(row) for row in rows[:4])
    scale = re.search(r"(?i)in (thousand|million)s", head) or re.search(r"(?i)in (thousand|million)s", caption)
    symbols = set(re.findall("[$€£]", " ".join(map(" ".join, rows))))
    years = next(filter(None, map(_years, rows[:4])), None)
    if not scale or len(symbols) != 1 or not years or re.search(r"(?i)months|weeks|quarter|%", head):
        return []
    labels = [row[0].lower() for row in rows]
    size, symbol, found = SCALES[scale[1].lower()], symbols.pop(), []
    for row in rows:
        label = re.sub(r"\s*(\([^)]*\)|\[\w\]|:)", "", row[0]).strip()
        if (
            labels.count(row[0].lower()) > 1
            or not 4 < len(label) < 70
            or _NOT_MONEY.search(label)
            or "loss" in row[0].lower()
        ):
            continue
        if label.lower() in ("total", "other", "basic", "diluted") or label.lower().startswith(("less", "add")):
            continue
        for place, year in years.items():
            if place < len(row) and (number := _CELL.fullmatch(row[place])):
                printed = Decimal(number[1].replace(",", ""))
                if printed >= 10:
                    found.append(Cell(label, year, printed * size, _step(printed) * size, symbol, page, table))
    return found


def _years(row):
    found = {
        place: re.fullmatch(r"(?:[A-Za-z]+ \d\d?, ?)?((?:19|20)\d\d)", cell) for place, cell in enumerate(row) if place
    }
    years = {place: int(year[1]) for place, year in found.items() if year}
    return years if len(set(years.values())) == len(years) > 1 else None


def _step(number):
    return Decimal(1).scaleb(number.as_tuple().exponent)


def sentences(document):
    """Whole sentences of running text, each with its page."""
    for page in document.pages:
        prose = re.sub(r"(?m)^[|#].*$|^.*\S {3,}\S.*$", "\n", page.text)
        for paragraph in re.split(r"\n\n+|(?<=[.:])\n", prose):
            for sentence in re.split(r"(?<=[a-z)]\.) (?=[A-Z])", " ".join(paragraph.split())):
                if 60 < len(sentence) < 420 and sentence[0].isupper() and sentence.endswith("."):
                    yield sentence, page.number


def phrases(document):
    """The first figure of each sentence that says what it is before giving it."""
    found = []
    for sentence, page in sentences(document):
        figures = list(_IN_PROSE.finditer(sentence))
        figure = next(
            (each for each in figures if not re.search(r"(?i)(ended|as of|at|ending) $", sentence[: each.start()])),
            None,
        )
        if figure is None or "respectively" in sentence or re.search('[“”"]', sentence):
            continue
        before = re.split(r"[;:()]|\d{4},? ", sentence[: figure.start()])[-1].split()[-14:]
        after = re.split(r"[,;:(.$€£\d]", sentence[figure.end() :])[0].split()[:6]
        if sum(len(word) > 3 for word in before + after) >= 4 and not re.search(r"\d", " ".join(before)):
            found.append(Phrase(" ".join(before), " ".join(after), *_value(figure), page))
    return found


def _value(figure):
    if figure["month"]:
        return "date", (int(figure["year"]), MONTHS.index(figure["month"]) + 1, int(figure["day"])), Decimal(1), ""
    number = Decimal((figure["amount"] or figure["percent"]).replace(",", ""))
    size = SCALES.get(figure["scale"], 1)
    return "amount" if figure["amount"] else "percent", number * size, _step(number) * size, figure["symbol"] or ""
