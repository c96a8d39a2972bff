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

function addPictureTools(holder) {
  const source = holder.querySelector("img")?.src ?? holder.querySelector("image").href.baseVal;
  const save = button("Save SVG", () => download(source, `${holder.id}.svg`));
  holder.append(make("div", { className: "tools" }, save));
}

const pageData = unpack();
all(".picture").forEach(addPictureTools);
addEventListener("scroll", followReader, { passive: true });
addEventListener("beforeprint", () => all("main details").forEach(fold => { fold.open = true; }));
followReader();
