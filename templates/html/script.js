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
  const current = links.findLast(link => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 4) || links[0];
  if (!current || current.hasAttribute("aria-current")) return;
  links.forEach(link => link.removeAttribute("aria-current"));
  current.setAttribute("aria-current", "location");
  current.closest("ol").scrollLeft = current.offsetLeft - 40;
}

// Each row as cells, and each cell as its lines of text.
const gridOf = table => [...table.rows].map(row => [...row.cells].map(cell => ({
  lines: [...cell.childNodes].map(node => node.textContent.trim()).filter(Boolean),
  span: cell.colSpan,
  align: cell.matches(".r") ? "r" : cell.matches(".c") ? "c" : "l",
})));

function asCsv(table) {
  const field = ({ lines: [first = "", ...notes] }) => {
    const text = notes.length ? `${first} (${notes.join("; ")})` : first;
    if (/^[+−]?\d{1,3}(,\d{3})*(\.\d+)?$/.test(text)) return text.replace("−", "-").replace(/[+,]/g, "");
    // A spreadsheet would run a cell that starts like a formula.
    return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  };
  return gridOf(table).map(row => row.map(cell => field(cell) + ",".repeat(cell.span - 1)).join(",")).join("\r\n") + "\r\n";
}

function asLatex(table) {
  // After \\, a bracket or a star would be its option.
  const symbols = { ...JSON.parse(document.querySelector("main").dataset.latex), "[": "{[}", "*": "{*}" };
  const escape = text => [...text].map(character => symbols[character] ?? character).join("");
  const field = ({ lines, span, align }) => {
    const text = lines.length > 1 ? `\\begin{tabular}[t]{@{}${align}@{}}${lines.map(escape).join("\\\\")}\\end{tabular}` : escape(lines[0] ?? "");
    return span > 1 ? `\\multicolumn{${span}}{${align}}{${text}}` : text;
  };
  const grid = gridOf(table), heads = table.tHead.rows.length;
  const rows = grid.map((row, index) => `${row.map(field).join(" & ")} \\\\${index === heads - 1 ? "\n\\midrule" : ""}`);
  const columns = grid[heads - 1].map(cell => cell.align).join("");
  return `\\begin{tabular}{${columns}}\n\\toprule\n${rows.join("\n")}\n\\bottomrule\n\\end{tabular}\n`;
}

function addTools(holder) {
  const button = (label, act) => make("button", { type: "button", onclick: event => act(event.target) }, label);
  const download = (href, extension) => make("a", { href, download: `${holder.id}.${extension}` }).click();
  const save = (text, extension) => download(`data:application/octet-stream,${encodeURIComponent(text)}`, extension);
  const copy = (label, text) => button(label, async target => {
    try {
      await navigator.clipboard.writeText(text());
      target.textContent = "Copied";
    } catch {
      target.textContent = "The browser refused; use Save";
    }
    setTimeout(() => { target.textContent = label; }, 1500);
  });
  const table = holder.querySelector("table");
  const tools = make("div", { className: "tools" }, ...table ? [
    copy("Copy CSV", () => asCsv(table)),
    button("Save CSV", () => save(`\ufeff${asCsv(table)}`, "csv")),
    copy("Copy LaTeX", () => asLatex(table)),
    button("Save LaTeX", () => save(asLatex(table), "tex")),
  ] : [button("Save SVG", () => download(holder.querySelector("img").src, "svg"))]);
  holder.append(tools);
}

// These three round as the library does: exact halves go to the even digit, and no false 0 or 1 is shown.
function fixed(value, digits) {
  const [whole, fraction] = value.toFixed(100).split(".");
  const cut = `${whole}.${fraction.slice(0, digits)}`;
  return /^50*$/.test(fraction.slice(digits)) && /[02468]$/.test(cut) ? cut : value.toFixed(digits);
}
function rate(value) {
  if (value && value < 1e-6) return value.toExponential(1).replace(/-(\d)$/, "-0$1").replace("-", "−");
  let digits = value && value < 0.00995 ? 4 : 3;
  while (digits < 17 && [0, 1].includes(+fixed(value, digits)) && +fixed(value, digits) !== value) digits++;
  return fixed(value, digits);
}
function amount(mass) {
  const text = Number.isInteger(mass) ? `${mass}` : fixed(mass, Math.max(2, 3 - Math.floor(Math.log10(mass)))).replace(/\.?0*$/, "");
  return text.replace(/^\d+/, whole => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function addExplorer(holder) {
  const { sign, thresholds, tp, fp, start } = JSON.parse(holder.dataset.stops);
  const positives = tp.at(-1), negatives = fp.at(-1);
  const points = tp.map((found, stop) => [100 * fp[stop] / negatives, 100 - 100 * found / positives]);
  const table = holder.previousElementSibling.querySelector("table").cloneNode(true);
  table.removeAttribute("aria-labelledby");
  all("tfoot small + small", table).forEach(interval => interval.remove());
  const slider = make("input", { type: "range", min: 0, max: tp.length - 1, value: start });
  const shown = make("b", {});
  const plot = make("div", {});
  plot.innerHTML = `<svg viewBox="-11 -4 116 116" role="img" aria-label="ROC curve with the chosen threshold">
    <path d="M0 0V100H100"/><path d="M0 100L100 0" stroke-dasharray="1 2"/><polyline points="0,100 ${points.join(" ")}"/>
    <circle r="2.6"/><text x="50" y="109">FPR</text><text transform="translate(-4 50) rotate(-90)">TPR</text></svg>`;
  const svg = plot.firstChild, dot = svg.querySelector("circle");

  function show() {
    const stop = slider.valueAsNumber;
    const cells = { tp: tp[stop], fn: positives - tp[stop], fp: fp[stop], tn: negatives - fp[stop] };
    for (const cell of all("[data-slot]", table)) {
      const name = cell.dataset.slot, mass = cells[name.slice(0, 2)];
      const total = ["tpr", "fnr"].includes(name) ? positives : negatives, sum = cell.querySelector("small");
      if (name in cells) cell.firstChild.textContent = `${amount(mass)} `;
      else sum.textContent = `${sum.textContent.split(" = ")[0]} = ${amount(mass)}/${amount(total)} = ${rate(mass / total)}`;
    }
    shown.textContent = `score ${sign} ${thresholds[stop]}`;
    slider.setAttribute("aria-valuetext", `${shown.textContent}, TPR ${rate(cells.tp / positives)}, FPR ${rate(cells.fp / negatives)}`);
    dot.setAttribute("cx", points[stop][0]);
    dot.setAttribute("cy", points[stop][1]);
  }
  slider.oninput = show;
  svg.onpointerdown = svg.onpointermove = event => {
    if (!event.buttons) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = points.map(([across, up]) => Math.hypot(across - x, up - y));
    slider.value = distances.indexOf(Math.min(...distances));
    show();
  };
  holder.append(make("div", { className: "matrix" },
    make("p", {}, make("b", {}, "Exploration, not the reported result."), " The counts are exact at each stop, but a threshold picked by looking at these data flatters the model."),
    make("label", {}, "Drag, or use the arrow keys. Positive if ", shown, slider),
    plot, make("div", { className: "scroll", tabIndex: 0 }, table)));
  holder.hidden = false;
  show();
}

all(".explorer").forEach(addExplorer);
all(".table, .picture").forEach(addTools);
addEventListener("scroll", followReader, { passive: true });
addEventListener("beforeprint", () => all("details.table").forEach(table => { table.open = true; }));
followReader();
