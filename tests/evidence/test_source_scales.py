"""The scale and sign of a source's figure, read from the text alone."""

import pytest

from tests.evidence.marked import marked_fact

EARNINGS = """

|  | 2031 | 2030 |
| Net income used in computing earnings per share | $812 | $700 |
| Dividends of $1.20 per share | 120 | 110 |
| Earnings per share | $8.05 | $7.10 |
| Debtors, net of allowances of $17 and $19 | 400 | 300 |
| Effect of dilutive securities: |  |  |
| Employee awards | 246 | 370 |
| Weighted average shares | 100,811 | 98,500 |
"""
AWARDS = """

|  | Number of Shares | Weighted Average Grant Date Fair Value | Intrinsic Value |
| Granted | 1,900 | $219 | $14 |
| Outstanding | 2,400,500 | 230 | 55 |
"""
NOTED = "(in millions)\n\n| Sales | $5 | $4 |\n\nWe then discuss something quite different, at some length.\n\n"
UNNOTED = "|  | 2031 | 2030 |\n| Sales | $1,064,994 | $937,281 |\n| Costs | 453,684 | 401,200 |"


@pytest.mark.parametrize(
    ("text", "figure", "scale"),
    [
        ("(net income in millions and shares in thousands)" + EARNINGS, "$812", 1e6),
        ("(net income in millions and shares in thousands)" + EARNINGS, "246", 1e3),
        ("(dollars and shares in thousands)" + EARNINGS, "246", 1e3),
        ("(in thousands, except share and per share data)" + EARNINGS, "246", 1),
        ("(in thousands, except per share data)" + EARNINGS, "246", 1e3),
        ("(in millions)" + EARNINGS, "246", 1e3),
        ("(in millions)" + EARNINGS, "120 |", 1e6),
        ("(in millions)" + EARNINGS, "$8.05", 1),
        ("(in millions)" + EARNINGS, "$19", 1e6),
        ("(in millions)" + AWARDS, "1,900", 1),
        ("(in millions)" + AWARDS, "$219", 1),
        ("(in millions)" + AWARDS, "$14", 1e6),
        ("Our results were as follows (in\n\nthousands):\n\n" + UNNOTED, "453,684", 1e3),
        ("Sales were $1.06 billion, and costs $453.7 million.\n\n" + UNNOTED, "$1,064,994", 1e3),
        ("Sales were $1.06 billion, and costs $453.7 million.\n\n" + UNNOTED, "$937,281", 1e3),
        (2 * NOTED + "Trucks (in thousands):\n\n| Sold | 9 |\n\n# Cash\n\n| Cash | $529 |", "$529", 1e6),
        (
            "(in millions)\n\n|  | 2031 |\n| Vans (in thousands) |  |\n| Sold | 9.5 |\n| Sales |  |\n| Asia | $70.4 |",
            "$70.4",
            1e6,
        ),
        (NOTED + UNNOTED + 20 * "\n\nRent was $21,170.", "$21,170", 1),
        (4 * NOTED + 20 * "\n\nRent was $170.", "$170", 1e6),
        (4 * NOTED.replace("millions", "thousands") + "| Fees | $12,250,000 | $14,000,000 |", "$12,250,000", 1),
        ("| (in millions) | Earnings | Per Share |\n| Core earnings/EPS | $791 | $0.37 |", "$791", 1e6),
        ("(in thousands)\n\n| Debt | $412,345 |\n| Offered | $250,000,000 |", "$250,000,000", 1),
        (4 * NOTED + "|  | Total |\n| Deliveries | 150 |", "150", 1),
        (4 * NOTED.replace("millions", "thousands") + 20 * "Rent was $170. " + "Debt was $10,905,877.", "$10,9", 1e3),
        (NOTED + "|  | Salary ($) |\n| Chair | 950,000 |", "950,000", 1),
        ("| US$m | FY31 |\n|---|---|\n| Sales | 459.0 |\n| Margin | 23.1% |", "459.0", 1e6),
    ],
)
def test_the_likeliest_scale(text, figure, scale):
    assert marked_fact(text, figure).scales[0] == scale


def test_an_amount_per_share_in_a_sentence_has_no_scale():
    assert marked_fact(NOTED + "We declared a dividend of $20 per share.", "$20").scales == (1,)
    assert marked_fact(NOTED + "The average price was $41.06.", "$41.06").scales == (1,)


def test_a_range_in_a_cell_has_its_columns_units():
    fact = marked_fact("| Method | Value Per Share ($) |\n|---|---|\n| Multiples | 16.94 – 22.60 |", "22.60")
    assert "amount" in fact.kinds
    assert (fact.currency, fact.scales) == ("USD", (1,))


def test_a_subtotal_with_no_label_is_named_by_what_its_rows_share():
    rows = "|  | 2031 |\n| Asia: |  |\n| Steady revenues | 70 |\n| Other revenues | 7 |\n|  | 77 |"
    assert marked_fact(rows, "77").statement.lead == "Asia: revenues"


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("|  | 2031 |\n| Net operating loss | 77 |", -1),
        ("|  | 2031 |\n| Deferred tax assets: |  |\n| Net operating losses | 77 |", 0),
        ("We have net operating loss carryforwards of $77 million.", 0),
        ("|  | 2031 |\n| Cash outflows for leases | 77 |", 0),
    ],
)
def test_a_loss_that_is_owned_or_a_payment_may_have_either_sign(text, sign):
    assert marked_fact(text, "77").sign == sign
