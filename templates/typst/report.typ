// The document arrives as JSON. Its strings are shown as they are, and never evaluated.
#let doc = json(bytes(sys.inputs.document))
#let muted = luma(85)
#let margin = (x: 22mm, top: 17mm, bottom: 18mm)

#set document(title: doc.title, author: doc.authors, date: none)
#set page(paper: "a4", margin: margin, numbering: "1")
#set text(font: ("Libertinus Serif", ..doc.fonts), size: 10pt, lang: "en")
#set par(justify: true, leading: 0.55em, spacing: 0.9em)
#set figure(gap: 0.7em)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 3): set text(size: 10pt)
#show link: set text(fill: rgb("#0b5c8f"))

// Lets a long unbroken name or digest wrap in place of running off the page.
#let wrapping(words) = words.replace(regex("\S{22,}"), found => found.text.clusters().join("\u{200b}"))

#let span(piece) = {
  let body = if piece.code { raw(piece.text) } else { piece.text }
  if piece.bold { body = strong(body) }
  if piece.italic { body = emph(body) }
  if piece.link != "" { link(piece.link, body) } else { body }
}

#let caption(label, item) = {
  set text(size: 9pt)
  set par(justify: false)
  set align(left)
  [#strong[#label #item.number.] #item.caption]
}

// A model's colour and shape, as in the figures.
#let mark(model) = {
  let of-model(choices) = choices.at(calc.rem(model, choices.len()))
  let corners = of-model(doc.outlines).map(((x, y)) => (0.35em * (1 + x), 0.35em * (1 - y)))
  box(width: 0.7em, height: 0.7em, polygon(fill: rgb(of-model(doc.colours)), ..corners))
}

#let cell(entry, head: false, edge: top) = table.cell(
  colspan: entry.span,
  ..if entry.tone == "group" { (inset: (top: 0.6em)) },
  align: (left: left, center: center, right: right).at(entry.align) + edge,
  fill: (
    right: rgb("#eaf3f8"), wrong: rgb("#fbf0e7"), amber: rgb("#fdefc3"), red: rgb("#f9d9d5"),
  ).at(entry.tone, default: none),
  {
    if entry.model != none {
      mark(entry.model)
      h(0.35em)
    }
    text(weight: if head or entry.tone != "" { "bold" } else { "regular" }, wrapping(entry.text))
    if entry.pad != "" { hide(entry.pad) }
    if entry.interval != "" { " " + box(entry.interval) }
    if entry.text != "" and entry.notes.len() > 0 { linebreak() }
    let notes = entry.notes.map(note => text(size: 8pt, fill: muted, wrapping(note)))
    // Under a matrix, a rate's fraction and its interval share a line if there is room.
    if entry.slot != "" { notes.map(box).join(sym.zws + h(1em, weak: true)) } else { notes.join(linebreak()) }
  },
)

// Stands above a table's header on each page that the table runs on to. It takes no room, so it moves no page break.
#let continued(number) = context {
  if here().page() > locate(label("table-" + number)).page() {
    place(dx: -0.3em, dy: -1.7em, box(width: 10cm)[#strong[Table #number], continued.])
  }
}

#let head-row(row, above: []) = {
  let edge = if row.any(entry => entry.notes.len() > 0) { top } else { bottom }
  (above, ..row.map(entry => cell(entry, head: true, edge: edge)))
}

// Rows that no page break may part: an empty, unbreakable cell stands beside them all.
#let together(rows) = if rows.len() > 0 {
  (table.cell(rowspan: rows.len(), breakable: false, inset: 0pt, []), ..rows.flatten())
} else { () }

// A table, or some of its columns. The note is its last row, and so stays with it.
#let part-of(part, number, note, padding) = {
  let body = ()
  for (index, run) in part.runs.enumerate() {
    let rows = run.map(row => row.map(cell))
    if run.len() > 0 and run.first().first().tone == "group" {
      body.push(table.header(level: 2, [], ..rows.remove(0)))
    }
    if index == part.runs.len() - 1 {
      if part.foot_rows > 0 { rows.at(-part.foot_rows).insert(0, table.hline(stroke: 0.3pt + luma(170))) }
      let words = if note != "" { pad(top: 0.5em, text(size: 8pt, fill: muted, wrapping(note))) }
      rows.push(table.cell(colspan: part.widths.len(), inset: 0pt, stroke: (top: 0.8pt), words))
    }
    body += together(rows)
  }
  table(
    columns: (0pt, ..part.widths.map(width => width * 1fr)),
    stroke: none,
    inset: (x: 0.3em, y: padding),
    table.header(
      table.hline(stroke: 0.8pt),
      ..head-row(part.head.first(), above: continued(number)),
      ..part.head.slice(1).map(head-row).flatten(),
      table.hline(stroke: 0.4pt),
    ),
    ..body,
  )
}

#let grid-of(data) = {
  set par(justify: false, leading: 0.4em)
  block(sticky: true, above: 1.4em, below: 0.6em, [#metadata(none)#label("table-" + data.number)#caption("Table", data)])
  set text(size: 9pt)
  for (index, part) in data.parts.enumerate() {
    let is-last = index == data.parts.len() - 1
    let padding = if data.folded or data.is_narrow_matrix { 0.26em } else { 0.34em }
    block(above: 0.6em, below: if is-last { 1.6em } else { 2.2em }, part-of(part, data.number, if is-last { data.note } else { "" }, padding))
  }
}

#let picture(item) = block(breakable: false, width: 100%, layout(room => {
  let drawn(..size) = image(bytes(item.svg), format: "svg", alt: item.alt, ..size)
  let natural = measure(drawn())
  let shrink = calc.min(1, room.width / natural.width, 215mm / natural.height)
  align(center, drawn(width: natural.width * shrink))
  block(above: 0.5em, caption("Figure", item))
}))

// A figure that this page has no room for floats to the next, so that what follows it can fill this one.
#let figure-or-float(item) = context {
  place([])  // keeps `here` on this page, wherever the figure goes
  let height = measure(picture(item), width: page.width - 2 * margin.x).height
  if here().position().y + 2em.to-absolute() + height > page.height - margin.bottom {
    place(auto, float: true, clearance: 3em, picture(item))  // with room for a table's "continued"
  } else {
    block(above: 1.2em, below: 1.2em, picture(item))
  }
}

#let show-block(part) = if part.kind == "heading" {
  heading(level: part.level, if part.folded { text(size: 12pt, part.text) } else { part.text })
} else if part.kind == "paragraph" {
  let body = part.spans.map(span).join()
  if part.role == "quote" {
    pad(left: 1.5em, body)
  } else if part.role == "small" {
    par(text(size: 9pt, body))
  } else {
    par(body)
  }
} else if part.kind == "bullets" {
  set text(size: 8.5pt) if part.role == "references"
  set par(justify: false) if part.role == "references"
  let listing = if part.ordered { enum.with(start: part.start) } else { list }
  listing(spacing: if part.role == "references" { 0.55em } else { 0.7em }, ..part.items.map(item => [#item.map(show-block).join()]))
} else if part.kind == "code" {
  raw(part.text, block: true)
} else if part.kind == "table" {
  grid-of(part)
} else {
  block(above: 1.2em, below: 1.2em, picture(part))
}

#block(below: 0.9em, par(justify: false, leading: 0.4em, text(size: 17pt, weight: "bold", doc.title)))
#if doc.byline != "" { par(text(fill: muted, doc.byline)) }

// Two narrow figures in a row stand side by side, and so do two matrices.
#let is-narrow(part) = part.kind == "figure" and not part.wide
#let is-matrix(part) = part.kind == "table" and part.is_narrow_matrix
#{
  let index = 0
  while index < doc.blocks.len() {
    let part = doc.blocks.at(index)
    let next = doc.blocks.at(index + 1, default: (kind: ""))
    if part.kind == "heading" and part.folded and part.level == 1 {
      // The supplement may be handed in as a file of its own, so it names its report.
      pagebreak(weak: true)
      heading(text(size: 17pt, part.text))
      par(text(fill: muted, doc.title))
    } else if part.kind == "heading" and part.anchor == "methods" {
      place.flush()  // a figure stays with the results
      show-block(part)
    } else if is-narrow(part) and is-narrow(next) {
      block(above: 1.2em, below: 1.2em, grid(columns: (1fr, 1fr), gutter: 1.5em, picture(part), picture(next)))
      index += 1
    } else if is-matrix(part) and is-matrix(next) {
      block(above: 1.4em, below: 1.6em, breakable: false, grid(columns: (1fr, 1fr), gutter: 1.5em, grid-of(part), grid-of(next)))
      index += 1
    } else if is-narrow(part) {
      block(above: 1.2em, below: 1.2em, pad(x: 20%, picture(part)))
    } else if part.kind == "figure" and next.kind == "table" {
      figure-or-float(part)
    } else if part.stays_with_next {
      block(sticky: true, breakable: false, show-block(part))
    } else {
      show-block(part)
    }
    index += 1
  }
}
