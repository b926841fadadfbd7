"""The checker's English, as data: words that say nothing of a figure, synonyms, and the standard line items."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _lines(table: str) -> dict[str, str]:
    """From `meaning: phrase, phrase` on each line, the meaning of each phrase."""
    rows = (line.partition(": ") for line in table.strip().split("\n"))
    return {phrase: meaning for meaning, _, phrases in rows for phrase in phrases.split(", ")}


RISES = word_set("""
increase increased increases increasing rose rise rises rising risen grew grow grows growing grown growth up higher
climbed swelled jumped gained expanded expansion surged widened advanced soared lifted lifting raised
accelerated uptick boost leapt leaped rebounded spiked ballooned expand expands widen widens climb climbs jump jumps
""")
FALLS = word_set("""
decrease decreased decreases decreasing fell fall falls falling fallen decline declined declines declining down lower
dropped drop dropping slipped shrank shrunk contracted contraction reduction reduced narrowed slid dipped compressed
eased plunged tumbled sank off cut softened trimmed lowered slumped plummeted shrink shrinks slips drops dips easing
""")
# These say up or down only of some line items, such as those in `WELCOME`. Improved leverage is lower.
BETTER = word_set("improved improve improves improving improvement recovered strengthened")
WORSE = word_set("worsened deteriorated weakened eroded")
WELCOME = "revenue income margin ebitda ocf freecf retention utilization occupancy liquidity backlog return"
MOVES = BETTER | WORSE | word_set("moved changed")
CHANGES = word_set("change changes changed variance movement delta difference yoy qoq")

FILLER = (RISES | FALLS | MOVES | CHANGES) | word_set("""
a about above according accounted accounts achieved across after again against ago all almost alone along already also
although among amount amounted amounting amounts an and another answer any approx approximate approximately apr april
are around as at audited aug august based be became because been being below billion billions bn booked both bps bring
brings brought but by c ca calculate calculated calculating calculation came can carried carries carry certain chf circa
closed come comes company companys compared compares comprised comprises comprising condensed consisted consisting
consists consolidated contributed corporation corresponding could data date dated dates dec december decimal despite
detail details did disclosed discloses dkk do doc document does dollar dollars due during e each earlier edged eg either
end ended ending equal equals equivalent etc eur euro euros except excerpt exited experienced feb february field figure
figures filing finished first fiscal following follows for found fourth from further fy g gbp generated given gives got
group had half has have having he held hence her here herein his hit how however i ie if ii iii in inc include included
includes including incurred indeed indicates information into is it item its iv jan january jul july jun june just k
last later latest least leaves leaving left less level limited ltd m made mainly make makes mar march may meanwhile
metric might million millions mm mn modest month months more most much must near nearly nine no nok nonetheless nor not
nov november now number oct october of on only onto or our out over overall own p page pages pct per percent percentage
percentages period periods places plus point points posted pp precisely previous primarily prior provide provided
quarter quarters reached reaching recent recognised recognized record recorded reflecting reflects related relating
remain remained remains report reported reports represent represented representing represents respect respectively
result resulted resulting results roughly round rounded rounding s said same saw says second see sek sep sept september
shall she should showed shown shows significant significantly since sits six size slightly so some source specifically
stand stands stated states stay stayed still stood strong such table than that the their them then there therefore
thereof these they third thirteen this those though thousand thousands three through thus to took twelve two unaudited
under until upon us usd use used using v versus very via vs was we week weeks well were what when where whereas which
while who whose will with within without would x y year years yet ytd
""")

# Words that are only a writer's manner, unless the source has a row of that name.
MANNER = """
absorb add added ahead allow always appear arrive ask back barely beat become begin behind best better big biggest bit
book bottom bright broadly build built call cap capped care case cheap chip chiefly claim clear clearly close
comfortable comfortably concern consume continue count cover covered decent deliver derive dominate done double drag
drew drive driven drove easy effect engine enough entire essentially even ever every exactly exceed explain face fact
fairly far fast feature finally finish firm flat forecast full fund gave give go goes going gone good grant handle hard
headline healthy heavy help high hold home huge hurt imply important instead itself keep kept key know large largely
largest lead led like likely line little live look low main major manage management many mark matter mean meaningful
meet merely mind mostly narrow need never new next notable note once open otherwise outside part past place plan
positive post power print produce prove push put quick quickly quite ran rather reach read really reason receive
remember rest right robust run runs running seem set sharp sharply short show side similar simply single sit slight slow
small solid soon spot start steady story strength substantial suggest supply supplied swing swung take taken takes talk
thanks thing think time today too top touch tough track trend turn twice unchanged usual view want way weak went whole
wide work works worth worse yet
"""

# Step one. Each phrase on the right is read as the words on its left.
SYNONYMS = _lines("""
revenue: sales, top line, topline, turnover, revs, rev
sell marketing: sales and marketing
capitalization: market cap
outside date: end date, termination date
turns: inventory turnover, turnover ratio, asset turnover, receivables turnover
income: profit, profits, earnings, earned, earn, loss, losses, lost, profitability
net income: bottom line, profit after tax, after tax profit, profit for the year, profit for the period
operating income: ebit, operating result, op income, op profit, op inc
operating margin: op margin
income before tax: pbt, ebt, pretax, pre tax
tax: taxation
tax expense: tax charge, tax bill
income pershare: eps
pershare: per share, a share, per common share, per ordinary share, each share, apiece, per class a share, sh, shr
diluted pershare: per diluted share, per diluted common share
basic pershare: per basic share
costof: cost of, costs of
costof revenue: cogs
expense: cost, costs, charge, charges, spend, spending, spent, expenditure, expenditures, outlay, outlays, bill
operating expense: opex, overheads
capital expense: capex
property equipment: ppe, pp e, ppne, fixed assets, property plant and equipment
research development: r d
selling general administrative: sg a, sga
general administrative: g a
depreciation amortization: d a
amortization: amortisation
cash operations: ocf, cfo, op cash, operations generated, operations produced, operations used
cash operations: operations provided, operations consumed, operations brought, operations threw off
commercial paper: cp
free cash flow: fcf, free cash burn
return equity: roe
return assets: roa
cash: cash and cash equivalents, cash and equivalents, cash equivalents, cash on hand, cash balance, cash position
cash: cash cash equivalents
margin: percent of revenue, percent of revenues, percent of sales, percent of net sales, percent of total revenue
margin: percent of total revenues, percent of net revenues, percent of net revenue, percent to sales
interest rate: coupon, coupons
notes maturity: notes due, bonds due
notes: bond, bonds, debenture, debentures, note, tranche, tranches
debt: borrowing, borrowings, indebtedness, loan, loans, borrowed
revolving credit facility: rcf, revolver, revolvers
maturity: mature, matures, maturing, matured, tenor, expires, expire, expiry, expiration
redeem: redemption, redemptions, redeemable, call, calls, callable, called
repurchase: buyback, buybacks, buy back, bought back, put, treasury stock
coc: change of control, change in control, changes in control
principal: face value, face amount, nominal, notional
offering: issue, issuance, issued, offer, deal, placement, ipo
price: reoffered, reoffer, consideration
discount: commission, commissions
underwriter discount: gross spread, underwriting fees, underwriting fee
underwriter: underwriting, bookrunners, syndicate
option additional: greenshoe, green shoe, over allotment, overallotment, shoe
reverse termination fee: parent termination fee, reverse break fee
termination fee: break fee, break up fee, breakup fee
last price: closing price
settlement: settle, settles, settled, delivery, deliveries, deliver, delivered, closing date, closing
stock: share, shares, shs
stock compensation: sbc, stock comp
stockholder: shareholder, shareholders, shareowner, shareowners, investors, owners
equity: book value, net worth, net assets
employee: headcount, staff, workforce, people, persons, personnel, employed, employs, workers, associates, fte
customer: client, clients
online: e commerce, ecommerce
store: shop, shops, outlet, outlets
inventory: stock on hand
usa: united states, u s, domestic
canada: canadian
china: chinese
europe: european
germany: german
japan: japanese
range: between
uk: united kingdom, u k, britain
international: foreign, overseas, abroad, intl
currency: fx, foreign exchange, foreign currency
acquisition: acquire, acquired, acquires, purchase, purchased, purchases, bought, buy, takeover
payment: pay, pays, paid, paying, payout
repayment: repay, repaid, retire, retired, pay down, paid down
sell: sold
compensation: remuneration
comparable revenue: comp, comps, comparable store, same store, like for like
noncurrent: non current, long term, longterm
noncontrolling: non controlling, minority interest
current: short term
adjusted: non gaap, underlying, adj
opening: beginning
final: ending balance, end of period, closing balance, end of year
impairment: write down, writedown, write downs, written down
chargeoff: charge off, charge offs
tradename: trade name, trade names, trademark, trademarks
member: membership, memberships
conversion: convertible, convertibles, converts
management: mgmt
lockup: lock up, lock ups
correction: adjustment, adjustments
treasury redeem: make whole, makewhole
average: mean, avg, blended
total: totaled, totalled, totaling, totalling, combined, aggregate, together, sum, altogether, worldwide, ww
annual: annum, annually, yearly, p a
investment: securities
available: undrawn, unused, availability, capacity
pharmaceutical: pharma
technology: tech
advisor: adviser, advisers, advisory, banker, bankers
proposal: bid, bids, counterproposal, countered
gross price offering: gross proceeds
remaining performance obligation: rpo
""")

# Step two. These runs of words each name one standard line item, whatever filler stands between them.
LINE_ITEMS = _lines("""
cogs: costof revenue, costof goods sell, costof products sell, costof goods, merchandise expense
grossprofit: gross income, gross margin
ebit: operating income, income operations, operating margin, income operating
pretax: income before tax, income before income tax, income before provision income tax, income before provision tax
pretax: income operations before income tax, income continuing operations before income tax, income before tax income
pretax: income before income tax expense, income before provision benefit income tax, income before income tax provision
netincome: net income, net margin
eps: income pershare, net income pershare, income diluted pershare, net income diluted pershare, income basic pershare
taxexpense: tax expense, income tax expense, provision income tax, tax provision, income tax provision, provision tax
taxexpense: provision benefit income tax, income tax benefit expense, benefit provision income tax, provision tax income
taxrate: tax rate, income tax rate
tax: income tax
ocf: cash operating, cash flow operating, operating cash, operating cash flow, cash operating activities
ocf: cash flow operating activities, cash burn, operating activities
icf: cash investing, cash flow investing, investing cash flow, cash investing activities, investing activities
icf: cash flow investing activities
financingcf: cash financing, cash flow financing, financing cash flow, cash financing activities, financing activities
financingcf: cash flow financing activities
freecf: free cash flow
capex: capital expense, acquisition property equipment, additions property equipment, payment property equipment
capex: payment acquisition property equipment, property equipment additions
rnd: research development
opex: operating expense
da: depreciation amortization
netdebt: net debt
netproceeds: net proceeds
""")
_KINDS_OF_INCOME = word_set("grossprofit ebit pretax netincome eps")
# "The company earned $5m" may be any kind of income, and "spent" any kind of cost.
BROADER = dict.fromkeys(_KINDS_OF_INCOME, "income") | dict.fromkeys(("cogs", "opex", "taxexpense"), "expense")
BROADER |= {"netdebt": "debt", "netproceeds": "proceeds"}
# Parts of a business that a filing need not call segments.
REGIONS = "usa international americas emea asia europe china canada japan latin apac uk"

# Things that have no other name. A figure is not one of them unless its source says so.
SUBJECTS = """
revenue ebitda dividend backlog goodwill inventory termination impairment restructuring depreciation pension coc
enterprise employee receivable payable synergies bookings asset liability equity debt repurchase repayment interest
"""
# Words that add little: "revenue" and "total net revenues" are one line item.
LIGHT = """
total net margin expense common value balance attributable segment basic diluted ratio rate activities account business
financial statement flow item stockholder gaap weighted annual final income sheet before line one
"""
# Words that make a line item a different one: "deferred revenue" is not "revenue".
MODIFIERS = """
costof cogs deferred accrued adjusted comprehensive accumulated noncontrolling unearned restricted
comparable forma discontinued
"""
# These do so only in a figure's own row or phrase. As a parent row, "Current assets" merely groups the rest.
OWN_MODIFIERS = "other current reverse originally"
# Two words of one line name different things.
OPPOSITES = (
    "current noncurrent",
    "asset liability",
    "receivable payable",
    "usa international",
    "high low",
    "opening final",
    "minimum maximum",
    "income expense revenue",
    "federal state",
    "common preferred",
    "price proceeds",
)

# The bases on which one line item can be given. Each maps a family to its members and the words that show them.
QUALIFIERS = {
    "basis": {
        "adjusted": r"non-?\s?(?:u\.?s\.? )?(?:gaap|ifrs)|(?<!un)adjusted(?! for)(?<!as adjusted)|adj\b"
        r"|core (?=net|earn|eps|sales|income|operating|gross|revenue|profit|ebit)",
        "GAAP": r"gaap|unadjusted",
    },
    "dilution": {"basic": r"basic\b", "diluted": r"diluted\b"},
    "netting": {"gross": r"gross\b(?! (?:profit|margin|spread|income|loss))", "net": r"net\b(?! (?:income|loss|earn))"},
    "tax": {"before tax": r"pre-?tax (?:loss|gain|charge)", "after tax": r"after-? ?tax (?:loss|gain|charge)"},
    "currency": {
        "in constant currency": r"constant[- ]currency|(?:fx|currency)[- ]neutral|operational(?:ly)?\b|organic",
        "as reported": r"as[- ]reported|reported (?:basis|growth)|reported\s*$",
    },
}
