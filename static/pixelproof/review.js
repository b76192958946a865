// Ties the review page together: the panel that htmx swaps, the image, the pin and what to say when saving fails.

import { inField } from "./hotkeys.js";
import { Viewer } from "./viewer.js";

const PIN_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CAUSES = {
  0: "The server could not be reached. Check your connection, then try again.",
  403: "The page's security check failed. Allow cookies for this site and reload the page.",
  404: "Your link has been withdrawn. Ask the organiser for a new one.",
};

const $ = (selector) => document.querySelector(selector);
const viewer = new Viewer($("#viewer"));

function pin() {
  const form = $("#verdict");
  return form?.pin_x.value ? { x: Number(form.pin_x.value), y: Number(form.pin_y.value) } : null;
}

function setPin(point) {
  const form = $("#verdict");
  const share = (value) => Math.min(1, Math.max(0, value)).toFixed(4);
  if (form && !form.querySelector("fieldset").disabled) {
    form.pin_x.value = point ? share(point.x) : "";
    form.pin_y.value = point ? share(point.y) : "";
    $("#pin span").textContent = point ? "Remove the pin" : "Pin a spot";
  }
  viewer.markPin(pin());
}

function showPanel() {
  const panel = $("#panel");
  const { image, following } = panel.dataset;
  if (image) viewer.show(image);
  if (following) viewer.preload(following);
  viewer.root.classList.toggle("pinning", Boolean($("#verdict")));
  setPin(pin());
  if (!panel.matches(".verdict")) scrollTo(0, 0);
  $(".side").scrollTo(0, 0);
  // On a touch screen, focus would open a keyboard over the image.
  const field = matchMedia("(hover: none)").matches ? null : $("#answer");
  (field ?? panel).focus({ preventScroll: true });
}

function complain(text) {
  Object.assign($("#trouble"), { textContent: text, hidden: !text });
  if (text) $("#trouble").scrollIntoView({ block: "nearest" });
}

viewer.onPoint = setPin;

addEventListener("click", (event) => {
  if (event.target.closest("#pin")) setPin(pin() ? null : viewer.centre);
  if (event.target.closest("#open-help")) $("#help").showModal();
  if (event.target.closest("summary")) setTimeout(() => $("details[open] #reason")?.focus());
});

addEventListener("keydown", (event) => {
  if (event.key === "F1") {
    event.preventDefault();
    $("#help").showModal();
  }
  const [dx, dy] = ARROWS[event.key] ?? [];
  if (dx === undefined || inField(event) || event.altKey || $("#help").open) return;
  const point = pin();
  if (!point && !viewer.root.matches(".zoomed")) return;
  event.preventDefault();
  if (point) setPin({ x: point.x + dx * PIN_STEP, y: point.y + dy * PIN_STEP });
  else viewer.scroller.scrollBy(dx * 60, dy * 60);
});

addEventListener("htmx:configRequest", (event) => {
  if (event.target.matches("[data-needs-image]") && !viewer.ready) {
    complain("Not saved: the image has not loaded. Wait for it, or skip this one.");
    return event.preventDefault();
  }
  // htmx does not notice a submit button that stands outside its form.
  const button = event.detail.triggeringEvent?.submitter;
  if (button?.name) event.detail.parameters[button.name] = button.value;
  // Panels come without a token, and logging in to the admin in another tab changes it.
  const token = /(?:^|; )pixelproof_csrf=(\w+)/.exec(document.cookie)?.[1];
  if (token) event.detail.parameters.csrfmiddlewaretoken = token;
});

addEventListener("htmx:beforeSwap", ({ detail }) => {
  // These two come with a panel that says what was wrong.
  if ([400, 409].includes(detail.xhr.status) && detail.serverResponse.includes('id="panel"')) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
});

for (const type of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  addEventListener(type, ({ detail }) => {
    complain(`Not saved. ${CAUSES[detail.xhr.status] ?? "The server had a problem. Please try again."}`);
  });
}

addEventListener("htmx:afterSwap", (event) => {
  if (event.target.id !== "panel") return;
  complain("");
  showPanel();
});

// The back button may bring back a page from memory that the server has moved on from.
addEventListener("pageshow", (event) => event.persisted && location.reload());

showPanel();
