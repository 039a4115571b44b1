/// <reference path="drafts.js" />
"use strict";
// Keys, and forms that save without a reload. An element's data-key is the key that presses or focuses it, and a
// data-own-key does so while the focus is in its card.
/* global drafts, fieldsOf, keepDrafts, restoreDrafts */

/** A click so soon after the next student has appeared was meant for the last. */
const DOUBLE_CLICK_MS = 500;
let advancedAt = -Infinity;
/** The form whose proposal is being shown. @type {HTMLFormElement | null} */
let proposing = null;

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((one) => one instanceof HTMLElement);
/** @type {(id: string) => HTMLInputElement | null} */
const field = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id));
const student = () => new URLSearchParams(location.search).get("id");
const isBusy = () => document.documentElement.hasAttribute("aria-busy");

/** @param {string} selector @param {number} by */
function step(selector, by) {
  const stops = all(selector);
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  stops[at < 0 ? 0 : at + by]?.focus();
}

/** Marks a line of the source as the one that a comment would be on. @param {HTMLElement | null} row */
function choose(row) {
  if (!row) return;
  all(".chosen").forEach((other) => other.classList.remove("chosen"));
  row.classList.add("chosen");
  const line = field("line");
  if (line) line.value = row.dataset.place ?? "";
  keepDrafts();
}

/** @param {HTMLElement | undefined} finding */
function showLineOf(finding) {
  const row = document.getElementById(finding?.dataset.finding ?? "-");
  const source = document.getElementById("source");
  if (!row || !source) return;
  // A comment that is being written stays on its line.
  if (!field("line-comment")?.value) choose(row);
  source.scrollTop += row.getBoundingClientRect().top - source.getBoundingClientRect().top - source.clientHeight / 3;
}

function showExample() {
  const value = field("any-value");
  if (value) value.placeholder = all("#any-item option:checked")[0]?.dataset.example ?? "";
  const isPrivate = ["private_note", "replace"].includes(field("any-item")?.value ?? "");
  Object.assign(field("any-comment") ?? {}, { placeholder: isPrivate ? "Private note" : "Comment to them" });
}

function settle() {
  const lost = restoreDrafts();
  if (lost.length) complain(all("#matters, main").at(-1) ?? document.body, `This question is gone, so what you typed was not saved: ${lost.join(" ")}`, true);
  showExample();
  showLineOf(all("[data-finding^=L]")[0]);
  if (field("line-comment")?.value) choose(all("[data-place]").find((row) => row.dataset.place === field("line")?.value) ?? null);
  document.dispatchEvent(new Event("settled"));
}

/** @type {(html: string) => Document} */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** Puts a page from the server in place. On the same page, what was scrolled and focused stays.
 * @param {string} address @param {Document} page */
function replacePage(address, page) {
  const before = { student: student(), address: location.href, card: document.activeElement?.closest(".card")?.id };
  const scrolled = all("[data-scrolls]").map(({ id, scrollTop }) => ({ id, scrollTop }));
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (address !== before.address) history.pushState(null, "", address);
  settle();
  if (student() !== before.student) {
    advancedAt = performance.now();
    return scrollTo(0, 0);
  }
  scrolled.forEach(({ id, scrollTop }) => document.getElementById(id)?.scrollTo(0, scrollTop));
  const next = before.card === "asked" ? all("#asked [data-key=e]")[0] : document.getElementById(before.card || "-");
  next?.focus({ preventScroll: before.card !== "asked" });
}

/** @param {HTMLElement} place @param {string} text */
function complain(place, text, atTop = false) {
  place[atTop ? "prepend" : "append"](Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: text }));
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @param {Record<string, string>} changed
 * @returns {Promise<[Response | null, string]>} */
async function send(form, button, changed = {}) {
  all(".error").forEach((old) => old.remove());
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  Object.entries(changed).forEach(([name, value]) => body.set(name, value));
  try {
    const response = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", { method: "POST", body });
    return [response, await response.text()];
  } catch {
    return [null, "racecheck does not answer. Start `racecheck review` again, and open its new address."];
  }
}

/** @param {HTMLFormElement} form @param {Document} page */
function propose(form, page) {
  all("dialog").forEach((old) => old.remove());
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.append(...all("#preview", page));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  if (form.id !== "preview") proposing = form;
}

/** Shows the page as it is now, with what was typed, and why that was not saved. @param {HTMLFormElement} form @param {string} why */
async function refuse(form, why) {
  const current = await fetch(location.href).catch(() => null);
  const id = fieldsOf(form)[0]?.id ?? "-";
  if (current?.ok) replacePage(location.href, parse(await current.text()));
  const place = field(id)?.form;
  complain(place ?? all("#matters, main").at(-1) ?? document.body, why, !place);
}

/** A form that may lead on to the next student first saves whatever else is typed about this one.
 * @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function save(form, button) {
  const others = form.elements.namedItem("advance") ? drafts().filter((other) => other !== form) : [];
  /** @type {Record<string, string>} */
  let seen = {};
  for (const next of [...others, form]) {
    const [response, text] = await (next === form ? send(form, button, seen) : send(next, null, { ...seen, advance: "false", is_one_of_several: "true" }));
    if (!response?.ok) return response?.status === 409 || seen.seen ? refuse(next, text) : complain(next, text);
    const page = parse(text);
    if (!response.redirected) return propose(next, page);
    (next.id === "preview" ? proposing : next)?.reset();
    keepDrafts();
    if (next === form) replacePage(response.url, page);
    else seen = { seen: page.querySelector("[name=seen]")?.getAttribute("value") ?? "0" };
  }
}

/** Shows what a run of the program brought. @param {HTMLFormElement} form @param {HTMLElement | null} button @param {HTMLElement} into */
async function run(form, button, into) {
  if (into.hasAttribute("aria-busy")) return;
  into.hidden = false;
  into.textContent = "Running…";
  into.setAttribute("aria-busy", "true");
  const [response, text] = await send(form, button);
  into.replaceChildren();
  if (!response?.ok) complain(into, text);
  else if (response.headers.get("content-type")?.startsWith("text/html")) into.append(...parse(text).body.children);
  else into.append(Object.assign(document.createElement("pre"), { textContent: text || "It printed nothing." }));
  into.removeAttribute("aria-busy");
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post") return;
  event.preventDefault();
  const into = document.getElementById(form.dataset.into ?? "-");
  if (into) return run(form, event.submitter, into);
  if (isBusy()) return;
  document.documentElement.setAttribute("aria-busy", "true");
  save(form, event.submitter).finally(() => document.documentElement.removeAttribute("aria-busy"));
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || all("dialog").length) return;
  if (target.matches("input, select")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // A number that is typed is an answer.
  if (/^[0-9]$/.test(event.key)) return /** @type {HTMLInputElement | undefined} */ (all("[data-key=e]")[0])?.select();
  const key = CSS.escape(event.key);
  const card = target.closest(".card");
  const control = (card && all(`[data-own-key=${key}]`, card)[0]) ?? all(`[data-key=${key}]`)[0];
  if (control instanceof HTMLInputElement) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
    control.select();
  } else if (control) {
    // A key that is held down must not accept the whole queue.
    if (!event.repeat || control instanceof HTMLAnchorElement) control.click();
  } else if (event.key === "j" || event.key === "k") {
    step("[data-row]", event.key === "j" ? 1 : -1);
  } else if (event.key === "n" || event.key === "p") {
    step("[data-finding]", event.key === "n" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const isRepeated = event.detail > 1 || (event.detail > 0 && performance.now() - advancedAt < DOUBLE_CLICK_MS);
  if (isRepeated && target.closest("form[method=post] button")) {
    event.preventDefault();
  } else if (target.closest("dialog #cancel")) {
    event.preventDefault();
    target.closest("dialog")?.close();
  } else if (target.matches("#source .line")) {
    choose(target.parentElement);
    field("line-comment")?.focus();
  } else if (target.matches("[data-line]")) {
    event.preventDefault();
    document.getElementById(target.getAttribute("href")?.slice(1) ?? "-")?.scrollIntoView({ block: "center" });
  }
});

document.addEventListener("focusin", (event) => showLineOf(all("[data-finding]").find((one) => one.contains(/** @type {Node} */ (event.target)))));
document.addEventListener("change", showExample);
addEventListener("popstate", () => location.reload());
settle();
