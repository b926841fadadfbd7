"""Correct statements about a document, and the same statements with one fault planted."""

import re
from dataclasses import dataclass
from decimal import Decimal

from bench.accuracy import facts, wording

_OTHER_SCALE = {" billion": " million", "bn": "m", "B": "M", " million": " billion", "m": "bn", "M": "B", "mm": "bn"}
_OTHER_WORDS = ("not", "always", "material", "certain", "may", "substantially", "never", "all")


@dataclass(frozen=True)
class Case:
    kind: str  # of fault, or "correct ..."
    text: str
    start: int  # of what must, or must not, be flagged
    end: int


def case(kind, template, figure, cite=""):
    before, after = template.replace("{cite}", cite).split("{figure}")
    return Case(kind, before + figure + after, len(before), len(before) + len(figure))


def alter_digit(digits, random):
    """One significant digit changed, or two neighbours exchanged."""
    places = [place for place, digit in enumerate(digits.rstrip("0,") or digits) if digit.isdigit()]
    place = random.choice(places)
    if random.random() < 0.2 and place + 1 in places and digits[place + 1] not in (digits[place], "0"):
        return digits[:place] + digits[place + 1] + digits[place] + digits[place + 2 :]
    other = random.choice([digit for digit in "123456789" if digit != digits[place]])
    return digits[:place] + other + digits[place + 1 :]


def from_document(document, random, count):
    cells, phrases = facts.cells(document), facts.phrases(document)
    for cell in random.sample(cells, min(count, len(cells))):
        yield from _from_cell(cell, cells, document, random)
    for phrase in random.sample(phrases, min(count, len(phrases))):
        yield from _from_phrase(phrase, phrases, random)
    sentences = [each for each in facts.sentences(document) if not re.search(r'["“”|\[\]*]', each[0])]
    for sentence, page in random.sample(sentences, min(count // 3 + 1, len(sentences))):
        yield from _quotations(sentence, page, document, random)


def _money_faults(template, parts, cite, random):
    currency, digits, scale = parts
    yield case("correct figure", template, currency + digits + scale, cite)
    yield case("digit", template, currency + alter_digit(digits, random) + scale, cite)
    if scale in _OTHER_SCALE:
        yield case("scale", template, currency + digits + _OTHER_SCALE[scale], cite)
    others = [
        each
        for symbol, code in wording.CODES.items()
        if currency not in (symbol, f"{code} ")
        for each in (symbol, f"{code} ")
    ]
    yield case("currency", template, random.choice(others) + digits + scale, cite)


def _differs(value, others):
    return all(abs(value - other) > other / 100 for other in others)


def _from_cell(cell, cells, document, random):
    def written(other):
        return "".join(wording.money(other.value, other.step, other.symbol, random))

    cite = wording.citation(cell.page, random)
    parts = wording.money(cell.value, cell.step, cell.symbol, random)
    yield from _money_faults(wording.template(cell, random), parts, cite, random)
    dated = wording.template(cell, random, dated=True)
    true = [other.value for other in cells if (other.label.lower(), other.year) == (cell.label.lower(), cell.year)]
    wrong = [other for other in cells if other.symbol == cell.symbol and _differs(other.value, true)]
    table = [other for other in wrong if other.table == cell.table]
    pools = {
        "swap: another row": [other for other in table if other.year == cell.year],
        "swap: another year": [other for other in table if other.label == cell.label],
        "swap: another table": [other for other in wrong if other.table != cell.table and other.label != cell.label],
    }
    for kind, pool in pools.items():
        if pool:
            yield case(kind, dated, written(random.choice(pool)), cite if kind != "swap: another table" else "")
    pages = {other.page for other in cells if other.value == cell.value}
    far = [page for page in document.pages if all(abs(page.number - each) > 6 for each in pages)]
    if far:
        yield case("page", dated, written(cell), f" (p. {random.choice(far).number})")
    if pools["swap: another row"]:
        yield from _sums(cell, random.choice(pools["swap: another row"]), random)
    if earlier := [other for other in pools["swap: another year"] if other.year == cell.year - 1]:
        yield from _changes(cell, earlier[0], random)


def _millions(cell, value):
    return f"{cell.symbol}{(value / 10**6).quantize((cell.step / 10**6).normalize().min(Decimal(1))):,}"


def _sums(cell, other, random):
    one, two = (f"{_millions(cell, each.value)} million" for each in (cell, other))
    template = random.choice((
        f"In {cell.year}, {cell.label.lower()} of {one} and {other.label.lower()} of {two} totalled {{figure}}.",
        f"{cell.label} and {other.label.lower()} together, {cell.year}: {one} + {two} = {{figure}}.",
    ))  # fmt: skip
    total = _millions(cell, cell.value + other.value)
    yield case("correct result", template, f"{total} million")
    yield case("sum", template, f"{total[0]}{alter_digit(total[1:], random)} million")


def _changes(cell, earlier, random):
    change = (cell.value / earlier.value - 1) * 100
    verb = random.choice(("rose", "grew", "was up") if change > 0 else ("fell", "declined", "was down"))
    now, then = (f"{_millions(cell, each.value)} million" for each in (cell, earlier))
    ending = random.choice(
        (f" in {cell.year}", f" to {now} in {cell.year}", f", from {then} in {earlier.year} to {now} in {cell.year}")
    )
    template, digits = f"{cell.label} {verb} {{figure}}{ending}.", f"{abs(change):.1f}"
    yield case("correct result", template, f"{digits}%")
    yield case("sum", template, f"{alter_digit(digits, random)}%")


def _from_phrase(phrase, phrases, random):
    def written(other):
        if other.kind == "amount":
            return "".join(wording.money(other.value, other.step, other.symbol, random))
        return wording.day(other.value, random) if other.kind == "date" else f"{other.value}%"

    words = wording.reword(f"{wording.thin(phrase.before, random)} {{figure}} {phrase.after}".strip(), random)
    template, cite = f"{words[0].upper()}{words[1:]}{{cite}}.", wording.citation(phrase.page, random)
    if phrase.kind == "amount" and phrase.value:
        yield from _money_faults(
            template, wording.money(phrase.value, phrase.step, phrase.symbol, random), cite, random
        )
    elif phrase.kind == "percent":
        yield case("correct figure", template, written(phrase), cite)
        yield case("digit", template, f"{alter_digit(str(phrase.value), random)}%", cite)
    elif phrase.kind == "date":
        year, month, day = phrase.value
        moved = random.choice(
            (
                (year + random.choice((-1, 1)), month, min(day, 28)),
                (year, month % 12 + 1, min(day, 28)),
                (year, month, (day + random.randrange(1, 20)) % 28 + 1),
            )
        )
        yield case("correct figure", template, written(phrase), cite)
        if moved != phrase.value:
            yield case("date", template, wording.day(moved, random), cite)
    namesakes = {other.value for other in phrases if other.before.split()[-4:] == phrase.before.split()[-4:]}
    if pool := [
        other
        for other in phrases
        if (other.kind, other.symbol) == (phrase.kind, phrase.symbol) and other.value not in namesakes
    ]:
        yield case("swap: another sentence", template, written(random.choice(pool)))


def _quotations(sentence, page, document, random):
    words = sentence.rstrip(".").replace("’", "'").split()
    start = random.randrange(max(len(words) - 12, 1))
    words = words[start : start + random.randrange(8, 30)]
    template, cite = 'The filing says that "{figure}"{cite}.', wording.citation(page, random)
    shortened = [*words[:5], "…", *words[9:]] if len(words) > 14 and random.random() < 0.4 else words
    yield case("correct quotation", template, " ".join(shortened), cite)
    place = random.randrange(1, len(words) - 1)
    other = random.choice([word for word in _OTHER_WORDS if word != words[place]])
    altered = " ".join(words[:place] + random.choice(([other], [other, words[place]], [])) + words[place + 1 :])
    if re.search(r"\w", words[place]) and altered not in " ".join(document.text.replace("’", "'").split()):
        yield case("quotation", template, altered, cite)
