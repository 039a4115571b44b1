"use strict";
// A click on a heading sorts by its column, and a second click reverses it. Empty cells stay last.
const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const headings = [...table.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  /** @type {(a: string, b: string) => number} */
  const compare = heading.classList.contains("number") ? (a, b) => Number(a) - Number(b) : collator.compare;
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, text: row.cells[column].textContent ?? "" }));
  rows.sort((a, b) => (a.text && b.text ? direction * compare(a.text, b.text) : Number(!a.text) - Number(!b.text)));
  table.tBodies[0].append(...rows.map(({ row }) => row));
}));

// The search keeps the rows that have every word, in any order and with or without accents.
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

search.addEventListener("input", () => {
  const words = folded(search.value).split(/[\s,;]+/);
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const text = folded(`${row.cells[0].textContent} ${row.cells[2].textContent} ${row.dataset.faults}`);
    row.hidden = !words.every((word) => text.includes(word));
  }
  const found = rows.filter((row) => !row.hidden).length;
  Object.assign(document.getElementById("found") ?? {}, { textContent: search.value ? `${found} of ${rows.length}` : "" });
});
