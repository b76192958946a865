// Keeps what a reviewer has entered and not yet saved in the browser, so that a reload or a visit elsewhere loses nothing.

const PREFIX = "pixelproof-draft:";
const KEPT_MILLISECONDS = 7 * 24 * 3600 * 1000;
const NOT_KEPT = ["csrfmiddlewaretoken", "revision", "several"];

/** A browser may refuse storage, or have none left. Reviewing then goes on without drafts. */
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

const read = (name) => attempt(() => JSON.parse(localStorage.getItem(name)));
const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const nameOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);
const fieldsOf = (panel) => [...panel.querySelectorAll("input, textarea")].filter((field) => !NOT_KEPT.includes(field.name));

// The address holds the reviewer's token, which is not to be stored. Its last part is the assignment's random key.
const keyOf = (panel) => PREFIX + panel.dataset.here.split("/").at(-2);
const revisionOf = (panel) => panel.querySelector("[name=revision]")?.value ?? "0";

export function keep(panel, sketch) {
  if (!panel.dataset.here) return;
  const fields = Object.fromEntries(fieldsOf(panel).map((field) => [nameOf(field), isTicked(field) ? field.checked : field.value]));
  const draft = { at: Date.now(), revision: revisionOf(panel), fields, sketch };
  attempt(() => localStorage.setItem(keyOf(panel), JSON.stringify(draft)));
}

/** Fills the panel's fields, and returns the draft. One made before the latest verdict is out of date. */
export function restore(panel) {
  const draft = panel.dataset.here && read(keyOf(panel));
  if (draft?.revision !== revisionOf(panel) || panel.querySelector("fieldset:disabled")) return null;
  for (const field of fieldsOf(panel)) {
    if (nameOf(field) in draft.fields) field[isTicked(field) ? "checked" : "value"] = draft.fields[nameOf(field)];
  }
  return draft;
}

export const forget = (panel) => attempt(() => localStorage.removeItem(keyOf(panel)));

attempt(() => {
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
    if (!(read(name)?.at > Date.now() - KEPT_MILLISECONDS)) localStorage.removeItem(name);
  }
});
