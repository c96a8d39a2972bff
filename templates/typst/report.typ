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

#let span(own) = {
  let body = if own.code { raw(own.text) } else { own.text }
  if own.bold { body = strong(body) }
  if own.italic { body = emph(body) }
  if own.link != "" { link(own.link, body) } else { body }
}

#let caption(label, own) = {
  set text(size: 9pt)
  set par(justify: false)
  [#strong[#label #own.number.] #own.caption]
}

#let cell(own, head: false) = table.cell(
  colspan: own.span,
  align: (left: left, center: center, right: right).at(own.align) + if head { bottom } else { top },
  fill: (right: rgb("#eaf3f8"), wrong: rgb("#fbf0e7")).at(own.tone, default: none),
  {
    if own.model != none {
      box(circle(radius: 0.27em, fill: rgb(doc.colours.at(calc.rem(own.model, doc.colours.len())))))
      h(0.35em)
    }
    text(weight: if head or own.tone != "" { "bold" } else { "regular" }, wrapping(own.text))
    if own.pad != "" { hide(own.pad) }
    for note in own.notes [\ #text(size: 0.88em, fill: muted, wrapping(note))]
  },
)

#let grid-of(own) = block(above: 1.4em, below: 1.4em, breakable: own.rows.len() > 14, {
  set par(justify: false, leading: 0.4em)
  block(sticky: true, below: 0.6em, caption("Table", own))
  set text(size: 9pt * own.scale)
  block(below: 0.5em, table(
    columns: own.widths.map(width => width * 1fr),
    stroke: none,
    inset: (x: 0.4em, y: 0.42em),
    table.header(
      table.hline(stroke: 0.8pt),
      ..own.head.flatten().map(own => cell(own, head: true)),
      table.hline(stroke: 0.4pt),
    ),
    ..own.rows.flatten().map(own => if own.tone == "group" { table.header(level: 2, cell(own)) } else { cell(own) }),
    ..if own.foot.len() > 0 { (table.hline(stroke: 0.3pt + luma(170)),) },
    ..own.foot.flatten().map(cell),
    table.hline(stroke: 0.8pt),
  ))
  if own.note != "" { text(size: 8pt, fill: muted, own.note) }
})

#let picture(own) = block(breakable: false, width: 100%, layout(room => {
  let drawn(..size) = image(bytes(own.svg), format: "svg", alt: own.alt, ..size)
  let natural = measure(drawn())
  let shrink = calc.min(1, room.width / natural.width, 215mm / natural.height)
  align(center, drawn(width: natural.width * shrink))
  block(above: 0.5em, caption("Figure", own))
}))

#let show-block(own) = if own.kind == "heading" {
  heading(level: own.level, own.text)
} else if own.kind == "paragraph" {
  let body = own.spans.map(span).join()
  if own.role == "quote" { pad(left: 1.5em, body) } else if own.role == "small" { par(text(size: 9pt, body)) } else { par(body) }
} else if own.kind == "bullets" {
  set text(size: 9pt) if own.role == "references"
  set par(justify: false) if own.role == "references"
  (if own.ordered { enum } else { list })(spacing: 0.7em, ..own.items.map(item => [#item.map(show-block).join()]))
} else if own.kind == "code" {
  raw(own.text, block: true)
} else if own.kind == "table" {
  grid-of(own)
} else {
  block(above: 1.2em, below: 1.2em, picture(own))
}

#block(below: 0.9em, par(justify: false, leading: 0.4em, text(size: 19pt, weight: "bold", doc.title)))
#if doc.byline != "" { par(text(fill: muted, doc.byline)) }

// Two narrow figures in a row stand side by side.
#let is-narrow(own) = own.kind == "figure" and not own.wide
#{
  let index = 0
  while index < doc.blocks.len() {
    let own = doc.blocks.at(index)
    let next = doc.blocks.at(index + 1, default: (kind: ""))
    if is-narrow(own) and is-narrow(next) {
      block(above: 1.2em, below: 1.2em, grid(columns: (1fr, 1fr), gutter: 1.5em, picture(own), picture(next)))
      index += 1
    } else if is-narrow(own) {
      block(above: 1.2em, below: 1.2em, pad(x: 20%, picture(own)))
    } else {
      show-block(own)
    }
    index += 1
  }
}
