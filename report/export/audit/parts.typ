// The look of the audit pack's tables and marks. Every string that reaches these is shown as it is.

#let ink = rgb("#1c2430")
#let quiet = rgb("#566070")
#let accent = rgb("#1f4e79")
#let hairline = 0.4pt + rgb("#c9ced6")
#let colours = (pass: rgb("#0b6b4f"), refer: rgb("#8a5a00"), fail: rgb("#a8321c"))

#let aside(body) = text(size: 8.5pt, fill: quiet, body)
#let number(value) = str(value).rev().clusters().chunks(3).map(digits => digits.join()).join(",").rev()
#let verdict(word) = text(fill: colours.at(word), weight: "bold", word)

// A long name with no slash or hyphen to break at may break anywhere, or it would run over the next column.
#let breakable(body) = {
  show regex("[^\s/-]{20,}"): word => word.text.clusters().map(box).join()
  body
}

// `part` holds the first `rows` of a `total`; `rest` is the file that holds them all.
#let listing(part, heads, columns, right: (), rest: none, cells: row => row) = if part.total > 0 {
  set text(size: 9pt, number-width: "tabular")
  set par(leading: 0.5em)
  block(breakable: part.rows.len() > 7 or part.rows.any(row => repr(row).len() > 300), {
    table(
      columns: columns,
      align: (x, _) => if x in right { end } else { start },
      inset: (x, _) => (y: 3.8pt, left: if x == 0 { 0pt } else { 4.5pt }, right: if x == heads.len() - 1 { 0pt } else { 4.5pt }),
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { hairline }),
      table.header(..heads.map(head => text(weight: "bold", head))),
      ..part.rows.map(cells).flatten().map(cell => table.cell(breakable: false, breakable(cell))),
    )
    if part.total > part.rows.len() {
      block(above: 0.7em, aside[#part.rows.len() of #number(part.total) are shown. All are in #raw(rest).])
    }
  })
}

#let whole(rows) = (rows: rows, total: rows.len())

// A mean and its interval on the scale of 0 to 5, with a mark at the gate's threshold.
#let interval(marks, threshold) = box(width: 100%, height: 6pt, {
  let (low, mean, high) = marks
  let at(score) = score / 5 * 100%
  place(horizon, line(length: 100%, stroke: hairline))
  for score in range(6) { place(horizon, dx: at(score), line(angle: 90deg, length: 3pt, stroke: hairline)) }
  place(horizon, dx: at(threshold), line(angle: 90deg, length: 13pt, stroke: (paint: quiet, thickness: 0.6pt, dash: "dotted")))
  if low != none { place(horizon, dx: at(low), line(length: at(high - low), stroke: 1.6pt + accent.lighten(35%))) }
  if mean != none { place(horizon, dx: at(mean) - 2.4pt, circle(radius: 2.4pt, fill: accent)) }
})

#let scale = box(width: 100%, height: 6pt, {
  for score in range(6) { place(dx: score / 5 * 100% - 2pt, text(weight: "regular", fill: quiet, str(score))) }
})

#let panel(colour, body) = block(
  width: 100%, inset: (x: 11pt, y: 9pt), fill: colour.lighten(93%), stroke: (left: 2.5pt + colour), body,
)
