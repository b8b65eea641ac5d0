// Every page works without this script. It adds keys, live updates, the choice
// of theme and saving of charts.
"use strict";

const root = document.documentElement;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

root.classList.add("js");

function remember(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may refuse storage; the theme then lasts for this page.
  }
}

remember((storage) => (root.dataset.theme = storage.getItem("theme") ?? ""));

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember((storage) => storage.setItem("theme", root.dataset.theme));
}

// standalone returns a figure's chart as SVG that needs no style sheet.
function standalone(figure) {
  const margin = 24, top = 72;
  const chart = one(".chart", figure), copy = chart.cloneNode(true);
  const copies = all("*", copy);
  all("*", chart).forEach((element, i) => {
    const style = getComputedStyle(element);
    const names = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "vector-effect", ...(element.matches("text") ? ["font-size", "font-weight"] : [])];
    for (const name of names) copies[i].setAttribute(name, style.getPropertyValue(name));
    copies[i].removeAttribute("href");
  });
  const set = (element, attributes) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const make = (name, attributes, text = "") =>
    Object.assign(set(document.createElementNS(chart.namespaceURI, name), attributes), { textContent: text });
  const line = (element, y, size, weight) =>
    make("text", { x: margin, y, "font-size": size, "font-weight": weight, fill: getComputedStyle(element).color }, element.textContent);
  const width = 720, height = chart.height.baseVal.value + top + margin;
  const svg = make("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": getComputedStyle(chart).fontFamily });
  svg.append(
    make("rect", { width, height, fill: getComputedStyle(figure).backgroundColor }),
    line(one("h3", figure), 34, 16, 600),
    line(one(".note", figure), 54, 12, 400),
    set(copy, { x: margin, y: top, width: width - 2 * margin, overflow: "visible" }),
  );
  return new XMLSerializer().serializeToString(svg);
}

function save(figure) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([standalone(figure)], { type: "image/svg+xml" }));
  link.download = one("h3", figure).textContent.toLowerCase().replace(/\W+/g, "-") + ".svg";
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}

addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-save]")) save(target.closest("figure"));
  if (!target.closest(".menu")) one(".menu")?.removeAttribute("open");
});

addEventListener("beforeprint", () => all(".fold").forEach((fold) => (fold.open = true)));

addEventListener("keydown", (event) => {
  if (event.key === "Escape") one(".menu")?.removeAttribute("open");
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const target = one({ j: "a[rel=next]", k: "a[rel=prev]", "/": "#q" }[event.key] ?? ":not(*)");
  if (!target) return;
  event.preventDefault();
  target.focus({ preventScroll: target.matches("a") });
  target.click();
});

// What follows needs the viewer behind it.

const regions = [".top", "main"];
const shown = new Map(); // each region's HTML as it was served

async function load(url) {
  return new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
}

// keyed pairs elements with keys that last although others come and go.
function keyed(selector, within) {
  const counts = new Map();
  return all(selector, within).map((element) => {
    const name = element.id || element.getAttribute("href") || element.textContent;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [`${counts.get(name)} ${name}`, element];
  });
}

// show takes over what has changed in a page, and keeps the reader's place.
function show(page) {
  root.dataset.version = page.documentElement.dataset.version;
  document.title = page.title;
  for (const name of regions) {
    const before = one(name), after = one(name, page);
    all("noscript", after).forEach((element) => element.remove());
    if (shown.get(name) === after.innerHTML) continue;
    shown.set(name, after.innerHTML);
    const controls = "a, button, input, select, summary", scrollers = ".table, .user, pre";
    const focus = keyed(controls, before).find(([, element]) => element === document.activeElement)?.[0];
    const folds = new Map(keyed("summary", before));
    const scrolled = all(scrollers, before).map((element) => [element.scrollLeft, element.scrollTop]);
    before.replaceWith(after);
    for (const [key, summary] of keyed("summary", after)) summary.parentNode.open = (folds.get(key) ?? summary).parentNode.open;
    all(scrollers, after).forEach((element, i) => element.scrollTo(...(scrolled[i] ?? [0, 0])));
    new Map(keyed(controls, after)).get(focus)?.focus({ preventScroll: true });
  }
  searchOn();
}

// searchOn continues a search that the server cut short, until the page is full.
async function searchOn() {
  const rows = one(".rows"), pageRows = 50;
  while (rows?.isConnected && one("[data-searching]") && rows.children.length < pageRows) {
    const page = await load(one("a[rel=next]").href);
    if (!rows.isConnected || !one(".rows", page)) return;
    rows.dataset.empty = one(".rows", page).dataset.empty;
    rows.append(...all(".rows > li", page));
    one("#rest").replaceWith(one("#rest", page));
  }
}

function busy() {
  const search = one("#q");
  return document.hidden || !getSelection().isCollapsed || search?.value || document.activeElement.matches("input, select:hover");
}

async function follow() {
  for (;;) {
    await pause(1500);
    try {
      if (busy() || (await (await fetch("/version")).text()) === root.dataset.version) continue;
      const address = location.href, page = await load(address);
      if (!busy() && address === location.href) show(page);
    } catch {
      await pause(10_000); // the viewer has stopped, and may be started again
    }
  }
}

async function applyFilters(form) {
  const address = form.action + "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.pushState(null, "", address);
  const page = await load(address);
  if (address === location.href) show(page);
}

addEventListener("DOMContentLoaded", () => {
  if (!root.dataset.version) return;
  all("noscript").forEach((element) => element.remove());
  for (const name of regions) shown.set(name, one(name).innerHTML);
  addEventListener("change", ({ target }) => target.matches("select") && applyFilters(target.form));
  addEventListener("popstate", async () => show(await load(location.href)));
  searchOn();
  follow();
});
