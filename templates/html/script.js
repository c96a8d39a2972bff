// Extras for a page that is complete without them. tables.js and explorer.js follow this file, and use its helpers.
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

// What writers/html_script.py packed into the page, as compressed JSON.
async function unpack() {
  const packed = document.querySelector("[data-packed]").dataset.packed;
  const bytes = Uint8Array.from(atob(packed), character => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const button = (label, act) => make("button", { type: "button", onclick: event => act(event.target) }, label);
const download = (href, name) => make("a", { href, download: name }).click();

const SVG = "data:image/svg+xml;base64,";
const MODEL = /class="model-(\d+)"/g; // marks each of a model's curves
const FEWEST_TO_SINGLE_OUT = 5, BEST = 3;

// A button for each model in a crowded picture, the best first. While any is pressed, the other models fade.
function modelButtons(source, ranking) {
  const svg = atob(source.value.slice(SVG.length));
  const drawn = new Set([...svg.matchAll(MODEL)].map(match => Number(match[1])));
  if (drawn.size < FEWEST_TO_SINGLE_OUT) return [];
  const models = ranking.models.filter(([, style]) => drawn.has(style)), chosen = new Set();

  function choose(styles, isOn) {
    styles.forEach(style => (isOn ? chosen.add(style) : chosen.delete(style)));
    buttons.forEach((one, place) => { one.ariaPressed = chosen.has(models[place][1]); });
    const faded = (mark, style) => (chosen.size && !chosen.has(Number(style)) ? `${mark} opacity=".1"` : mark);
    source.value = SVG + btoa(svg.replace(MODEL, faded));
  }

  function chooseBest() {
    chosen.clear();
    choose(models.slice(0, BEST).map(([, style]) => style), true);
  }

  const buttons = models.map(([name, style]) => {
    const one = button(name, () => choose([style], !chosen.has(style)));
    one.ariaPressed = false;
    return one;
  });
  const best = ranking.measure ? [button(`Best ${BEST} by ${ranking.measure}`, chooseBest)] : [];
  return [...best, ...buttons, button("Show all", () => choose([...chosen], false))];
}

function addPictureTools(holder, ranking) {
  const source = (holder.querySelector("img") ?? holder.querySelector("image")).attributes;
  const address = source.src ?? source.href;
  const buttons = ranking ? modelButtons(address, ranking) : [];
  const group = { className: "tools single-out", role: "group", ariaLabel: "Single out curves" };
  if (buttons.length) holder.querySelector("figcaption").before(make("div", group, "Single out:", ...buttons));
  const save = button("Save SVG", () => download(address.value, `${holder.id}.svg`));
  holder.append(make("div", { className: "tools" }, save));
}

// A press inside an explanation takes the focus from its term too, but its reader is still there.
function closeExplanation(event) {
  const open = all("[popover]").find(popover => popover.matches(":popover-open"));
  if (event.type === "focusin" || !open?.matches(":hover")) open?.hidePopover();
}

// Not every browser opens the fold that a link leads into, and none does so for the fold's own heading.
function unfold(hash) {
  const target = document.getElementById(hash.slice(1)), fold = target?.closest("details");
  if (!fold) return;
  fold.open = true;
  target.scrollIntoView();
}

const pageData = unpack();
pageData.then(({ ranking }) => all(".picture").forEach(holder => addPictureTools(holder, ranking)));
addEventListener("focusin", closeExplanation);
addEventListener("focusout", closeExplanation);
addEventListener("scroll", followReader, { passive: true });
addEventListener("beforeprint", () => all("main details").forEach(fold => { fold.open = true; }));
all('a[href^="#"]').forEach(link => link.addEventListener("click", () => unfold(link.hash)));
addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);
followReader();
