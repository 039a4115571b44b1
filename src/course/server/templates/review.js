"use strict";
// Keys, and forms that save without a reload. An element's data-key is the key that presses or focuses it, and a
// data-own-key does so while the focus is in its card.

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
}

/** @param {HTMLElement | undefined} finding */
function showLineOf(finding) {
  const row = document.getElementById(finding?.dataset.finding ?? "-");
  const source = document.getElementById("source");
  if (!row || !source) return;
  choose(row);
  source.scrollTop += row.getBoundingClientRect().top - source.getBoundingClientRect().top - source.clientHeight / 3;
}

function showExample() {
  const value = field("any-value");
  if (value) value.placeholder = all("#any-item option:checked")[0]?.dataset.example ?? "";
}

function settle() {
  showExample();
  showLineOf(all("[data-finding^=L]")[0]);
}

/** Puts a page from the server in place. On the same page, what was typed, scrolled and focused stays.
 * @param {string} address @param {string} html @param {HTMLFormElement} sent */
function replacePage(address, html, sent) {
  const before = { student: student(), address: location.href, card: document.activeElement?.closest(".card")?.id };
  const typed = [...document.querySelectorAll("input")].filter((one) => one.id && one.form !== sent && one.value !== one.defaultValue);
  const scrolled = all("[data-scrolls]").map(({ id, scrollTop }) => ({ id, scrollTop }));
  const page = new DOMParser().parseFromString(html, "text/html");
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (address !== before.address) history.pushState(null, "", address);
  settle();
  if (student() !== before.student) return scrollTo(0, 0);
  scrolled.forEach(({ id, scrollTop }) => document.getElementById(id)?.scrollTo(0, scrollTop));
  typed.forEach(({ id, value }) => Object.assign(field(id) ?? {}, { value }));
  const next = before.card === "asked" ? all("#asked [data-key=e]")[0] : document.getElementById(before.card || "-");
  next?.focus({ preventScroll: before.card !== "asked" });
}

/** @param {HTMLElement} place @param {string} text */
function complain(place, text) {
  place.append(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: text }));
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @returns {Promise<[Response | null, string]>} */
async function send(form, button) {
  all(".error").forEach((old) => old.remove());
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  try {
    const response = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", { method: "POST", body });
    return [response, await response.text()];
  } catch {
    return [null, "racecheck does not answer. Start `racecheck review` again, and open its new address."];
  }
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function save(form, button) {
  document.documentElement.setAttribute("aria-busy", "true");
  const [response, text] = await send(form, button);
  if (response?.ok) replacePage(response.url, text, form);
  else complain(form, text);
  document.documentElement.removeAttribute("aria-busy");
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
  else if (response.headers.get("content-type")?.startsWith("text/html")) into.append(...new DOMParser().parseFromString(text, "text/html").body.children);
  else into.append(Object.assign(document.createElement("pre"), { textContent: text || "It printed nothing." }));
  into.removeAttribute("aria-busy");
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post") return;
  event.preventDefault();
  const into = document.getElementById(form.dataset.into ?? "-");
  if (into) run(form, event.submitter, into);
  else if (!isBusy()) save(form, event.submitter);
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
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
  if (target.matches("#source .line")) {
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
