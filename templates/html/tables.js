
// Buttons that copy, save and sort a table.
// `text` is a function, since the rows may have been sorted by the time of the press.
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

// `order` has, for each row as it now stands, its place as written.
function sortedCsv(csv, order) {
  const [head, ...rest] = csv.match(/(?:"[^"]*"|[^"])*?\r\n/g); // a quoted field may hold a line break
  return [head, ...order.map(place => rest[place]), ...rest.slice(order.length)].join("");
}

// Each row's line ends in its place. A table that is in parts, or in two forms, has every row once in each.
function sortedLatex(latex, order) {
  const ROW = /^(.*) % row (\d+)$/gm;
  const lines = [...latex.matchAll(ROW)].map(match => match[1]);
  let count = 0;
  return latex.replace(ROW, (line, text, place) => lines[count++ - place + order[place]]);
}

function addTableTools(holder, { csv, latex, latexToSort }) {
  const shownRows = () => all("tbody tr", holder).filter(row => row.cells.length > 1);
  const written = shownRows();
  const order = () => shownRows().map(row => written.indexOf(row));
  const isSorted = () => holder.querySelector("[aria-sort]");
  const asCsv = () => (isSorted() ? sortedCsv(csv, order()) : csv);
  const asLatex = () => (isSorted() ? sortedLatex(latexToSort, order()) : latex);
  const forExcel = () => `\ufeff${asCsv()}`; // without the mark, it takes UTF-8 for another encoding
  const tools = [copyButton("Copy CSV", asCsv), saveButton("Save CSV", forExcel, `${holder.id}.csv`)];
  if (latex) tools.push(copyButton("Copy LaTeX", asLatex), saveButton("Save LaTeX", asLatex, `${holder.id}.tex`));
  holder.append(make("div", { className: "tools" }, ...tools));
}

// Each press takes the next order. After the last, the rows stand as they were written.
const NEXT_ORDER = { none: "ascending", ascending: "descending", descending: "none" };
const SIGNS = { none: 0, ascending: 1, descending: -1 };

// A title across the table stays above its rows, and rows with no value come last.
function sortedRows(rows, ranks, sign) {
  let group = 0, place = 0;
  const entries = rows.map(row => {
    if (row.cells.length === 1) return { row, group: ++group, key: -Infinity };
    const rank = ranks[place++];
    return { row, group, key: rank === null && sign ? ranks.length : sign * rank };
  });
  return entries.sort((a, b) => a.group - b.group || a.key - b.key).map(entry => entry.row);
}

function addSorting(table, ranksByColumn) {
  const body = table.tBodies[0], rows = [...body.rows];
  const headings = all("tr:last-child > *", table.tHead);
  if (headings.length !== ranksByColumn.length) return;
  headings.forEach((heading, column) => {
    if (!heading.textContent) return;
    const sort = button("", () => {
      const order = NEXT_ORDER[heading.getAttribute("aria-sort") ?? "none"];
      headings.forEach(other => other.removeAttribute("aria-sort"));
      if (SIGNS[order]) heading.setAttribute("aria-sort", order);
      body.append(...sortedRows(rows, ranksByColumn[column], SIGNS[order]));
    });
    sort.className = "sort";
    sort.setAttribute("aria-label", `Sort by ${heading.textContent}`);
    heading.insertBefore(sort, heading.querySelector("small"));
  });
}

pageData.then(({ tables }) => {
  for (const holder of all(".table")) {
    addTableTools(holder, tables[holder.id]);
    addSorting(holder.querySelector("table"), tables[holder.id].ranks);
  }
});
