
// The threshold explorer. Each stop's counts and rates come as texts, from writers/html_script.py.
const stopOf = (model, place) => Object.fromEntries(Object.entries(model.texts).map(([key, texts]) => [key, texts[place]]));
const asNumber = text => Number(text.replace("−", "-"));

function exploredMatrix(model, stop) {
  const { tp: positives, fp: negatives } = stopOf(model, model.thresholds.length - 1); // the last stop flags every row
  const [positive, negative] = model.classes;
  const heading = (text, scope, className = "") => make("th", { scope, className }, text);
  const cell = (slot, className, ...content) => {
    const element = make("td", { className: `c ${className}` }, ...content);
    element.dataset.slot = slot;
    return element;
  };
  const count = (slot, tone) => cell(slot, tone, stop[slot]);
  const rate = (slot, part, whole) => cell(slot, "", `${slot.toUpperCase()} ${stop[part]}/${whole} = ${stop[slot]}`);
  const row = (...cells) => make("tr", {}, ...cells);
  return make("table", {},
    make("thead", {}, row(heading("Estimated", "col"), ...model.classes.map(name => heading(`Real: ${name}`, "col", "c")))),
    make("tbody", {},
      row(heading(positive, "row"), count("tp", "right"), count("fp", "wrong")),
      row(heading(negative, "row"), count("fn", "wrong"), count("tn", "right"))),
    make("tfoot", {},
      row(make("td", {}), rate("tpr", "tp", positives), rate("fpr", "fp", negatives)),
      row(make("td", {}), rate("fnr", "fn", positives), rate("tnr", "tn", negatives))));
}

function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

// The square in which ROC curves lie. Its ring marks the explored threshold.
const rocSquare = () => make("div", { className: "axes" }, make("i", { className: "ring" }));

function squareOverFigure(image) {
  const square = rocSquare();
  const [left, top, width, height] = image.dataset.axes.split(" ").map(share => `${100 * share}%`);
  Object.assign(square.style, { left, top, width, height });
  return image.parentElement.appendChild(square);
}

// Where no ROC figure stands beside the explorer, it draws the chosen model's curve through its stops.
function curveThroughStops({ texts, colour }) {
  const points = texts.fpr.map((fpr, place) => `${100 * asNumber(fpr)},${100 - 100 * asNumber(texts.tpr[place])}`);
  const label = (text, x, y, more) => drawn("text", { x, y, ...more }, text);
  return drawn("svg", { viewBox: "0 0 100 100", role: "img", "aria-label": "ROC curve" },
    drawn("path", { d: "M0 0V100H100M0 0h-2M0 50h-2M0 100h-2M0 100v2M50 100v2M100 100v2" }),
    drawn("path", { d: "M0 100L100 0", class: "chance" }),
    drawn("polyline", { points: `0,100 ${points.join(" ")}`, stroke: colour }),
    ...[0, 0.5, 1].flatMap(rate => [label(rate, 100 * rate, 108), label(rate, -3.5, 102 - 100 * rate, { class: "end" })]),
    label("False positive rate", 50, 116), label("True positive rate", -50, -15, { transform: "rotate(-90)" }));
}

function nearestStop(model, square, event) {
  const box = square.getBoundingClientRect();
  const fpr = (event.clientX - box.left) / box.width, tpr = (box.bottom - event.clientY) / box.height;
  const distances = model.thresholds.map((_, place) => {
    const stop = stopOf(model, place);
    return Math.hypot(asNumber(stop.fpr) - fpr, asNumber(stop.tpr) - tpr);
  });
  return distances.indexOf(Math.min(...distances));
}

function addExplorer(holder, models) {
  // Without `autocomplete: off`, Back restores a control's value but not what it showed.
  const chooser = make("select", { autocomplete: "off", ariaLabel: "Model to explore" },
    ...models.map(({ name }) => make("option", {}, name)));
  const slider = make("input", { type: "range", min: 0, autocomplete: "off", ariaLabel: "Threshold" });
  const rule = make("b", { className: "rule" }), precision = make("span", { className: "precision" });
  const targets = make("div", { className: "targets" });
  const matrix = make("div", { className: "scroll", tabIndex: 0 });
  const figure = holder.closest(".beside")?.querySelector("img[data-axes]");
  const square = figure ? squareOverFigure(figure) : rocSquare(), ring = square.firstChild;
  const chosen = () => models[chooser.selectedIndex];

  function show(place) {
    const model = chosen(), stop = stopOf(model, place);
    slider.value = place;
    rule.textContent = `score ${model.sign} ${model.thresholds[place]}`;
    precision.textContent = stop.ppv;
    slider.setAttribute("aria-valuetext", `${rule.textContent}, TPR ${stop.tpr}, FPR ${stop.fpr}`);
    matrix.replaceChildren(exploredMatrix(model, stop));
    Object.assign(ring.style, { left: `${100 * asNumber(stop.fpr)}%`, bottom: `${100 * asNumber(stop.tpr)}%` });
  }

  function targetButton([label, place]) {
    const title = place === null ? "No stop meets this" : "";
    return Object.assign(button(label, () => show(place)), { disabled: place === null, title });
  }

  function showModel() {
    const model = chosen();
    slider.max = model.thresholds.length - 1;
    targets.replaceChildren(...[["Reset", model.start], ...model.targets].map(targetButton));
    if (!figure) square.replaceChildren(curveThroughStops(model), ring);
    show(model.start);
  }

  chooser.onchange = showModel;
  slider.oninput = () => show(slider.valueAsNumber);
  square.onpointerdown = square.onpointermove = event => {
    if (event.buttons) show(nearestStop(chosen(), square, event));
  };
  const caution = "Exploration, not the reported result. The counts are exact, but a threshold picked by looking at "
    + "these data flatters the model. The ring on the ROC curve marks it.";
  holder.append(make("div", { className: "controls" },
    make("p", { className: "title" }, make("b", {}, "Try another threshold"), models.length > 1 ? chooser : models[0].name,
      make("span", {}, "Positive if ", rule, "; precision ", precision)),
    slider, targets, matrix,
    make("p", { className: "small" }, caution)));
  if (!figure) holder.append(square);
  holder.hidden = false;
  showModel();
}

pageData.then(({ explorers }) => all(".explorer").forEach((holder, place) => addExplorer(holder, explorers[place])));
