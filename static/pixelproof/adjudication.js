// The adjudicator's pages: keys, and the draft laid over a restyled image.

import { inField } from "./hotkeys.js";
import { Viewer } from "./viewer.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const root = document.querySelector("#viewer");

if (root) {
  const viewer = new Viewer(root);
  // The draft lies over the image instead of replacing it, so that a flip keeps the zoom and the place.
  root.querySelector(".sheet").append(document.querySelector("#overlays")?.content ?? "");
  addEventListener("keydown", (event) => inField(event) || viewer.pan(event));
}

addEventListener("click", ({ target }) => {
  const toggle = target.closest("[data-toggle]");
  if (toggle) {
    const on = toggle.getAttribute("aria-pressed") !== "true";
    toggle.setAttribute("aria-pressed", on);
    for (const overlay of all(toggle.dataset.toggle)) overlay.hidden = !on;
  }
  target.closest("label[data-key]")?.control.select();
});

// A part that opens comes into view, and Enter then presses its button, if it has one.
for (const part of all("details.more")) {
  part.addEventListener("toggle", () => {
    if (!part.open) return;
    part.scrollIntoView({ block: "nearest" });
    part.querySelector("textarea, input, select, button")?.focus();
  });
}

// Enter in a field would press the form's first button, which may be another ruling.
document.querySelector("form.rule")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input, select") || !event.target.closest(".case")) return;
  event.preventDefault();
  event.target.closest("[data-group]")?.querySelector("button").click();
});

// A second key, pressed before the next case is there, must not overrule the first.
let sent = false;
document.querySelector("form.rule")?.addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 3000);
});

addEventListener("pageshow", (event) => event.persisted && location.reload());
