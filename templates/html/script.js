// Extras for a page that is complete without them: contents that follow, exports and the threshold explorer.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

function followReader() {
  const links = all("nav a");
  const isReached = link => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 4;
  const current = links.findLast(isReached) || links[0];
  if (!current || current.hasAttribute("aria-current")) return;
  links.forEach(link => link.removeAttribute("aria-current"));
  current.setAttribute("aria-current", "location");
  current.closest("ol").scrollLeft = current.offsetLeft - 40;
}

function csvField(cell) {
  const [first = "", ...notes] = [...cell.childNodes].map(node => node.textContent.trim()).filter(Boolean);
  const text = notes.length ? `${first} (${notes.join("; ")})` : first;
  const isNumber = /^[+−]?\d{1,3}(,\d{3})*(\.\d+)?$/.test(text);
  if (isNumber) return text.replace("−", "-").replace(/[+,]/g, "");
  // A spreadsheet would run a cell that starts like a formula.
  return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function asCsv(table) {
  const line = row => [...row.cells].map(cell => csvField(cell) + ",".repeat(cell.colSpan - 1)).join(",");
  return [...table.rows].map(row => `${line(row)}\r\n`).join("");
}

// Each table's LaTeX, by its id. The page holds it as compressed JSON.
async function unpackLatex() {
  const packed = document.querySelector("[data-latex]")?.dataset.latex;
  if (!packed || !window.DecompressionStream) return {};
  const bytes = Uint8Array.from(atob(packed), character => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const button = (label, act) => make("button", { type: "button", onclick: event => act(event.target) }, label);
const download = (href, name) => make("a", { href, download: name }).click();

function saveButton(label, text, name) {
  return button(label, () => download(`data:application/octet-stream,${encodeURIComponent(text())}`, name));
}

function copyButton(label, text) {
  return button(label, async target => {
    try {
      await navigator.clipboard.writeText(text());
      target.textContent = "Copied";
    } catch {
      target.textContent = "The browser refused; use Save";
    }
    setTimeout(() => { target.textContent = label; }, 1500);
  });
}

function addTableTools(holder, latex) {
  const csv = () => asCsv(holder.querySelector("table"));
  const forExcel = () => `\ufeff${csv()}`; // without the mark, it takes UTF-8 for another encoding
  const buttons = [copyButton("Copy CSV", csv), saveButton("Save CSV", forExcel, `${holder.id}.csv`)];
  if (latex) buttons.push(copyButton("Copy LaTeX", () => latex), saveButton("Save LaTeX", () => latex, `${holder.id}.tex`));
  holder.append(make("div", { className: "tools" }, ...buttons));
}

function addPictureTools(holder) {
  const save = button("Save SVG", () => download(holder.querySelector("img").src, `${holder.id}.svg`));
  holder.append(make("div", { className: "tools" }, save));
}

// The order of a stop's texts, which come ready-made; and each rate's numerator and denominator.
const SLOTS = ["tp", "fn", "fp", "tn", "tpr", "fnr", "fpr", "tnr"];
const FRACTIONS = { tpr: ["tp", "positives"], fnr: ["fn", "positives"], fpr: ["fp", "negatives"], tnr: ["tn", "negatives"] };
const bySlot = texts => Object.fromEntries(texts.split(" ").map((text, place) => [SLOTS[place], text]));

function fillMatrix(table, texts) {
  for (const cell of all("[data-slot]", table)) {
    const slot = cell.dataset.slot;
    if (slot in FRACTIONS) {
      const [numerator, denominator] = FRACTIONS[slot], sum = cell.querySelector("small");
      const formula = sum.textContent.split(" = ")[0];
      sum.textContent = `${formula} = ${texts[numerator]}/${texts[denominator]} = ${texts[slot]}`;
    } else {
      cell.firstChild.textContent = `${texts[slot]} `;
    }
  }
}

function rocPlot(points) {
  const plot = make("div", {});
  plot.innerHTML = `<svg viewBox="-11 -4 116 116" role="img" aria-label="ROC curve with the chosen threshold">
    <path d="M0 0V100H100"/><path d="M0 100L100 0" stroke-dasharray="1 2"/><polyline points="0,100 ${points.join(" ")}"/>
    <circle r="2.6"/><text x="50" y="109">FPR</text><text transform="translate(-4 50) rotate(-90)">TPR</text></svg>`;
  return plot;
}

function nearestStop(points, svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const distances = points.map(([across, up]) => Math.hypot(across - x, up - y));
  return distances.indexOf(Math.min(...distances));
}

function addExplorer(holder) {
  const { sign, thresholds, tp, fp, texts, start } = JSON.parse(holder.dataset.stops);
  const { tp: positives, fp: negatives } = bySlot(texts.at(-1)); // the last stop flags every row
  const points = tp.map((found, stop) => [100 * fp[stop] / fp.at(-1), 100 - 100 * found / tp.at(-1)]);
  const table = holder.previousElementSibling.querySelector("table").cloneNode(true);
  table.removeAttribute("aria-labelledby");
  all("tfoot small + small", table).forEach(interval => interval.remove());
  const slider = make("input", { type: "range", min: 0, max: tp.length - 1, value: start });
  const rule = make("b", {});
  const plot = rocPlot(points), svg = plot.firstChild, dot = svg.querySelector("circle");

  function show() {
    const stop = slider.valueAsNumber, shown = bySlot(texts[stop]);
    fillMatrix(table, { ...shown, positives, negatives });
    rule.textContent = `score ${sign} ${thresholds[stop]}`;
    slider.setAttribute("aria-valuetext", `${rule.textContent}, TPR ${shown.tpr}, FPR ${shown.fpr}`);
    dot.setAttribute("cx", points[stop][0]);
    dot.setAttribute("cy", points[stop][1]);
  }
  slider.oninput = show;
  svg.onpointerdown = svg.onpointermove = event => {
    if (!event.buttons) return;
    slider.value = nearestStop(points, svg, event);
    show();
  };
  holder.append(make("div", { className: "matrix" },
    make("p", {}, make("b", {}, "Exploration, not the reported result."), " The counts are exact at each stop, but a threshold picked by looking at these data flatters the model."),
    make("label", {}, "Drag, or use the arrow keys. Positive if ", rule, slider),
    plot, make("div", { className: "scroll", tabIndex: 0 }, table)));
  holder.hidden = false;
  show();
}

all(".explorer").forEach(addExplorer);
all(".picture").forEach(addPictureTools);
unpackLatex().then(latex => all(".table").forEach(holder => addTableTools(holder, latex[holder.id])));
addEventListener("scroll", followReader, { passive: true });
addEventListener("beforeprint", () => all("details.table").forEach(table => { table.open = true; }));
followReader();
