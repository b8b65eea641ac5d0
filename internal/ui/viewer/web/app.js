// Every page works without this script. It adds keys, sorting, live updates, the
// marking of what was searched for, the choice of theme and saving of charts.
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

const sortings = new Map(); // the column and direction of each sorted table, by its caption

// sort orders a table's rows as the reader last chose. Unknown figures come last.
function sort(table) {
  const [name, direction] = sortings.get(table.dataset.sortable) ?? [];
  const heads = all("th", table), column = heads.findIndex((head) => head.textContent === name);
  if (column < 0) return;
  heads.forEach((head, i) => (head.ariaSort = i !== column ? null : direction > 0 ? "ascending" : "descending"));
  const text = (row) => row.cells[column].firstChild.textContent;
  const value = (row) => parseFloat(text(row).replace(/[^\d.-]/g, ""));
  const order = heads[column].matches(".number")
    ? (a, b) => isNaN(value(a)) - isNaN(value(b)) || direction * (value(a) - value(b))
    : (a, b) => direction * text(a).localeCompare(text(b), "en", { numeric: true });
  table.tBodies[0].append(...all("tbody tr", table).sort(order));
}

function sortBy(head) {
  const table = head.closest("table"), first = head.matches(".number") ? -1 : 1;
  sortings.set(table.dataset.sortable, [head.textContent, { ascending: -1, descending: 1 }[head.ariaSort] ?? first]);
  sort(table);
}

// markHits marks the text searched for in a conversation, whatever Markdown made of its signs.
function markHits() {
  const text = new URLSearchParams(location.search).get("q")?.trim();
  if (!text) return;
  const escape = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), sign = /[\s*`#|]/;
  const words = text.split(sign).filter(Boolean);
  const pattern = new RegExp((words.length ? words : [text]).map(escape).join(sign.source + "*"), "gi");
  for (const message of all(".turn :is(.user, .reply, .reasoning .plain, .call)")) {
    const hits = [...message.textContent.matchAll(pattern)].slice(0, 200).reverse();
    if (!hits.length) continue;
    const walker = document.createTreeWalker(message, NodeFilter.SHOW_TEXT), nodes = [];
    for (let at = 0; walker.nextNode(); at += walker.currentNode.length) nodes.push([walker.currentNode, at]);
    for (const [node, at] of nodes) {
      for (const hit of hits) {
        const from = Math.max(hit.index - at, 0), to = Math.min(hit.index + hit[0].length - at, node.length);
        if (from >= to || !node.data.slice(from, to).trim()) continue;
        const range = new Range();
        range.setStart(node, from);
        range.setEnd(node, to);
        range.surroundContents(Object.assign(document.createElement("mark"), { className: "hit" }));
      }
    }
    message.closest(".reasoning")?.setAttribute("open", "");
  }
}

// moveTurn goes to the next turn (n), the previous (p), or the next that failed (f).
function moveTurn(key, outline) {
  const turns = all(".turn[id]", outline.parentNode), line = outline.offsetHeight + 2;
  const box = (turn) => turn.getBoundingClientRect();
  let at = turns.findIndex((turn) => turn.id === outline.dataset.at && box(turn).bottom > line && box(turn).top < innerHeight);
  if (at < 0) at = turns.findLastIndex((turn) => box(turn).top <= line); // the reader has scrolled
  const failed = (turn) => ["failed", "partial"].includes(turn.dataset.outcome);
  const turn = { n: turns[at + 1], p: turns[at - 1], f: turns.slice(at + 1).find(failed) ?? turns.find(failed) }[key];
  turn?.focus({ preventScroll: true });
  turn?.scrollIntoView();
}

addEventListener("focusin", ({ target }) => {
  const outline = target.matches(".turn[id]") && one(".outline", target.parentNode);
  if (!outline) return;
  outline.dataset.at = target.id;
  for (const link of all("a", outline)) link.ariaCurrent = link.hash === "#" + target.id ? "step" : null;
  const current = one("[aria-current]", outline), boxes = current.parentNode;
  boxes.scrollTo(current.offsetLeft - boxes.offsetWidth / 2, current.offsetTop - boxes.offsetHeight / 2);
});

// sizes tells the style sheet which tables are too wide, and how high an outline is.
const sizes = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) {
    if (target.matches(".outline")) target.parentNode.style.setProperty("--outline", target.offsetHeight + "px");
    else target.classList.toggle("clipped", target.scrollWidth > target.clientWidth + 1);
  }
}));

// enhance adds to the content what the server cannot.
function enhance() {
  all("[data-sortable]").forEach(sort);
  sizes.disconnect();
  all(".table, .reply:has(table), .outline").forEach((element) => sizes.observe(element));
  markHits();
}

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-key]");
  if (button) moveTurn(button.dataset.key, button.closest(".outline"));
  if (target.matches("th button")) sortBy(target.parentNode);
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-save]")) save(target.closest("figure"));
  if (!target.closest(".menu")) one(".menu")?.removeAttribute("open");
});

addEventListener("beforeprint", () => all(".fold").forEach((fold) => (fold.open = true)));

addEventListener("keydown", (event) => {
  if (event.key === "Escape") one(".menu")?.removeAttribute("open");
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (["n", "p", "f"].includes(event.key)) {
    const outline = one(".thread:focus-within .outline") ?? all(".outline").find((element) => !element.closest(".fold:not([open])"));
    if (outline) moveTurn(event.key, outline);
  }
  const target = one({ j: "a[rel=next]", k: "a[rel=prev]", "/": "#q" }[event.key] ?? ":not(*)");
  if (!target) return;
  event.preventDefault();
  target.focus({ preventScroll: target.matches("a") });
  target.click();
});

// What follows needs the viewer behind it.

const regions = [".top", "main"];
const shown = new Map(); // each region's HTML as it was served

// ask returns the viewer's answer. If there is none, the page says so and ask throws.
async function ask(url) {
  try {
    const text = await (await fetch(url)).text();
    one("#offline").hidden = true;
    return text;
  } catch (error) {
    one("#offline").hidden = false;
    throw error;
  }
}

const load = async (url) => new DOMParser().parseFromString(await ask(url), "text/html");

// resetForms makes the forms say what the page shows, whatever was typed or chosen since.
const resetForms = () => all("form").forEach((form) => form.reset());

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
    const controls = "a, button, input, select, summary, .turn[id]", scrollers = ".table, .user, pre, .outline .boxes";
    const focus = keyed(controls, before).find(([, element]) => element === document.activeElement)?.[0];
    const folds = new Map(keyed("summary", before));
    const scrolled = all(scrollers, before).map((element) => [element.scrollLeft, element.scrollTop]);
    const { selectionStart, selectionEnd } = one("#q", before) ?? {};
    before.replaceWith(after);
    if (name === "main") enhance();
    for (const [key, summary] of keyed("summary", after)) summary.parentNode.open = (folds.get(key) ?? summary).parentNode.open;
    all(scrollers, after).forEach((element, i) => element.scrollTo(...(scrolled[i] ?? [0, 0])));
    new Map(keyed(controls, after)).get(focus)?.focus({ preventScroll: true });
    one("#q", after)?.setSelectionRange(selectionStart, selectionEnd);
  }
  resetForms();
}

// busy reports whether the reader would lose something if the page changed now.
function busy() {
  const active = document.activeElement, open = CSS.supports("selector(:open)") ? "select:open" : "select:hover";
  if (active.matches("input")) return document.hidden || active.value !== active.defaultValue;
  return document.hidden || !getSelection().isCollapsed || active.matches(open);
}

// follow keeps the page up to date, and goes on with a search that the server cut short.
async function follow() {
  for (;;) {
    const searching = one("[data-searching]") && one("#offline").hidden;
    await pause(searching ? 20 : 1500);
    try {
      if (busy() || (!one("[data-searching]") && (await ask("/version")) === root.dataset.version)) continue;
      const address = location.href, page = await load(address);
      if (!busy() && address === location.href) show(page);
    } catch {
      // The page says that the viewer has stopped, and waits for it.
    }
  }
}

let visits = 0;

// visit shows an address in place of this page, unless another is asked for meanwhile.
async function visit(address) {
  const number = ++visits;
  try {
    const page = await load(address);
    if (number !== visits) return;
    if (address !== location.href) history.pushState(null, "", address);
    show(page);
  } catch {
    resetForms();
  }
}

function applyFilters(form) {
  visit(form.action + "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
}

addEventListener("DOMContentLoaded", () => {
  all("noscript").forEach((element) => element.remove());
  for (const name of regions) shown.set(name, one(name).innerHTML);
  enhance();
  if (!root.dataset.version) return;
  if (!location.hash) one("mark.hit")?.scrollIntoView({ block: "nearest" });
  addEventListener("change", ({ target }) => target.matches("select") && applyFilters(target.form));
  addEventListener("submit", (event) => {
    event.preventDefault();
    one("#q")?.blur(); // so that the keys work on the results
    applyFilters(event.target);
  });
  addEventListener("popstate", () => visit(location.href));
  addEventListener("pageshow", ({ persisted }) => persisted && resetForms());
  follow();
});
