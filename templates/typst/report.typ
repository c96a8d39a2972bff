// The document arrives as JSON. Its strings are shown as they are, and never evaluated.
#let doc = json(bytes(sys.inputs.document))
#let muted = luma(85)

#set document(title: doc.title, author: doc.authors, date: none)
#set page(paper: "a4", margin: (x: 22mm, top: 20mm, bottom: 22mm), numbering: "1")
#set text(font: ("Libertinus Serif", ..doc.fonts), size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.55em, spacing: 0.9em)
#set figure(gap: 0.7em)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
#show heading.where(level: 2): set text(size: 10.5pt)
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
  [#strong[#label #item.number.] #item.caption]
}

#let cell(entry, head: false) = table.cell(
  colspan: entry.span,
  align: (left: left, center: center, right: right).at(entry.align) + if head { bottom } else { top },
  fill: (right: rgb("#eaf3f8"), wrong: rgb("#fbf0e7")).at(entry.tone, default: none),
  {
    if entry.model != none {
      box(circle(radius: 0.27em, fill: rgb(doc.colours.at(calc.rem(entry.model, doc.colours.len())))))
      h(0.35em)
    }
    text(weight: if head or entry.tone != "" { "bold" } else { "regular" }, wrapping(entry.text))
    if entry.pad != "" { hide(entry.pad) }
    for note in entry.notes [\ #text(size: 0.88em, fill: muted, wrapping(note))]
  },
)

#let grid-of(data) = block(above: 1.4em, below: 1.4em, breakable: data.rows.len() > 14, {
  set par(justify: false, leading: 0.4em)
  block(sticky: true, below: 0.6em, caption("Table", data))
  set text(size: 9pt * data.scale)
  block(below: 0.5em, table(
    columns: data.widths.map(width => width * 1fr),
    stroke: none,
    inset: (x: 0.4em, y: if data.folded { 0.3em } else { 0.42em }),
    table.header(
      table.hline(stroke: 0.8pt),
      ..data.head.flatten().map(entry => cell(entry, head: true)),
      table.hline(stroke: 0.4pt),
    ),
    ..data.rows.flatten().map(entry => if entry.tone == "group" { table.header(level: 2, cell(entry)) } else { cell(entry) }),
    ..if data.foot.len() > 0 { (table.hline(stroke: 0.3pt + luma(170)),) },
    ..data.foot.flatten().map(cell),
    table.hline(stroke: 0.8pt),
  ))
  if data.note != "" { text(size: 8pt, fill: muted, data.note) }
})

#let picture(item) = block(breakable: false, width: 100%, layout(room => {
  let drawn(..size) = image(bytes(item.svg), format: "svg", alt: item.alt, ..size)
  let natural = measure(drawn())
  let shrink = calc.min(1, room.width / natural.width, 215mm / natural.height)
  align(center, drawn(width: natural.width * shrink))
  block(above: 0.5em, caption("Figure", item))
}))

#let show-block(part) = if part.kind == "heading" {
  heading(level: part.level, part.text)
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
  set text(size: 9pt) if part.role == "references"
  set par(justify: false) if part.role == "references"
  let listing = if part.ordered { enum } else { list }
  listing(spacing: 0.7em, ..part.items.map(item => [#item.map(show-block).join()]))
} else if part.kind == "code" {
  raw(part.text, block: true)
} else if part.kind == "table" {
  grid-of(part)
} else {
  block(above: 1.2em, below: 1.2em, picture(part))
}

#block(below: 0.9em, par(justify: false, leading: 0.4em, text(size: 19pt, weight: "bold", doc.title)))
#if doc.byline != "" { par(text(fill: muted, doc.byline)) }

// Two narrow figures in a row stand side by side.
#let is-narrow(part) = part.kind == "figure" and not part.wide
#{
  let index = 0
  while index < doc.blocks.len() {
    let part = doc.blocks.at(index)
    let next = doc.blocks.at(index + 1, default: (kind: ""))
    if is-narrow(part) and is-narrow(next) {
      block(above: 1.2em, below: 1.2em, grid(columns: (1fr, 1fr), gutter: 1.5em, picture(part), picture(next)))
      index += 1
    } else if is-narrow(part) {
      block(above: 1.2em, below: 1.2em, pad(x: 20%, picture(part)))
    } else {
      show-block(part)
    }
    index += 1
  }
}
