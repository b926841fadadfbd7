"""Print the table of docs/evidence.md: `python -m bench.accuracy`."""

from bench.accuracy import share, tally

KINDS = {
    "digit": "Digit changed or two exchanged",
    "scale": "Scale changed",
    "currency": "Currency changed",
    "date": "Date moved",
    "quotation": "Word of a quotation changed, added or dropped",
    "sum": "Wrong sum, change or other result",
    "swap": "Figure swapped in from the same document",
    "swap: another row": "... from another row",
    "swap: another year": "... from another year",
    "swap: another table": "... from another table",
    "swap: another sentence": "... from another sentence",
    "swap: another answer": "... from another TAT-QA answer",
    "page": "Wrong page cited",
    "correct figure": "Correct figure",
    "correct quotation": "Correct quotation",
    "correct result": "Correct result, with its working, operands or row",
    "correct answer": "Correct TAT-QA result, nothing but its description",
}


def cell(tallies, kind, corpus=None):
    percent, count = share(tallies, kind, corpus)
    return f"{percent:.1f}% of {count:,}" if count else "none"


held_out, tuned = tally(held_out=True), tally(held_out=False)
print("| Statement | Held out | of which filings | of which TAT-QA | Tuned on |\n|---|--:|--:|--:|--:|")
for kind, name in KINDS.items():
    columns = [cell(held_out, kind, corpus) for corpus in (None, "filings", "TAT-QA")]
    print(f"| {name} | {' | '.join(columns)} | {cell(tuned, kind)} |")
