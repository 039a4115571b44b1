"use strict";
// Keeps what is typed and not yet saved, for each page, until the tab is closed.

/* exported restoreDrafts */
/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

/** @type {(form: HTMLFormElement) => Field[]} */
const fieldsOf = (form) => [...form.querySelectorAll("input[id], select[id]")].map((one) => /** @type {Field} */ (one));

/** The line and the kind of decision say nothing by themselves. @param {HTMLFormElement} form */
const isDraft = (form) =>
  fieldsOf(form).some((one) => one instanceof HTMLInputElement && one.name !== "item" && one.value !== one.defaultValue);

const drafts = () => [...document.forms].filter((form) => form.method === "post" && isDraft(form));

function draftsKey() {
  const query = new URLSearchParams(location.search);
  return JSON.stringify([location.pathname, query.get("id"), query.get("pair") ?? "1"]);
}

function keepDrafts() {
  const forms = drafts().map((form) => fieldsOf(form).map((one) => [one.id, one.value]));
  sessionStorage.setItem(draftsKey(), JSON.stringify(forms));
}

/** Returns what was typed into forms that the page no longer has. */
function restoreDrafts() {
  /** @type {string[][][]} */
  const forms = JSON.parse(sessionStorage.getItem(draftsKey()) ?? "[]");
  const fields = forms.flat();
  fields.forEach(([id, value]) => Object.assign(document.getElementById(id) ?? {}, { value }));
  keepDrafts();
  return fields.filter(([id, value]) => value && !document.getElementById(id)).map(([, value]) => value);
}

document.addEventListener("input", keepDrafts);
