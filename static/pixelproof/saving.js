// Sends a step, and sees to it that only what the reviewer meant is sent, and that they learn what became of it.

import { elementFor } from "./hotkeys.js";

const ECHO_MILLISECONDS = 500; // so long after a new step appears, the press that led to it is taken as pressed twice
const QUICK_ECHO_MILLISECONDS = 250; // from one question to the next, where the same answer is often meant again
const ECHO_PIXELS = 60;
const CAUSES = {
  403: "Not saved. The page's security check failed. Allow cookies for this site and reload the page.",
  404: "Not saved. Your link has been withdrawn. Ask the organiser for a new one.",
};
const NO_REPLY = "The server could not be reached, so this may not be saved. Check your connection, then try again.";

const $ = (selector) => document.querySelector(selector);

let latest = null; // the latest key or click
let sentBy = null; // the one that sent the last step, until another follows
let busy = false;
let ignored = false; // whether something else was tried during the save
let arrivedAt = -Infinity;

/** `cause` names what is wrong, so that `withdraw` can take the text away once that has passed. */
export function complain(text, cause = "") {
  Object.assign($("#trouble"), { textContent: text, hidden: !text }).dataset.cause = cause;
  if (text) $("#trouble").scrollIntoView({ block: "nearest" });
}

export function withdraw(cause) {
  if ($("#trouble").dataset.cause === cause) complain("");
}

function repeatsTheSending(event) {
  if (sentBy?.type !== event.type) return false;
  if (event.type === "keydown") return event.key === sentBy.key;
  return Math.hypot(event.clientX - sentBy.clientX, event.clientY - sentBy.clientY) < ECHO_PIXELS;
}

function changesTheStep(event) {
  if (event.type !== "keydown") return Boolean(event.target.closest("#panel :is(button, label, input, textarea, summary)"));
  if (event.ctrlKey || event.metaKey) return event.key === "Enter";
  return Boolean(elementFor(event)?.closest("#panel")) || (["Enter", " "].includes(event.key) && !event.target.closest("dialog"));
}

function guard(event) {
  // A click that a key or a label passes on has been judged already.
  if (event.type === "click" && (!event.isTrusted || !event.detail)) return;
  const repeats = repeatsTheSending(event);
  const wait = $(".quick #panel.question") ? QUICK_ECHO_MILLISECONDS : ECHO_MILLISECONDS;
  const echo = repeats && (event.timeStamp - arrivedAt < wait || event.detail > 1);
  // A key that is still held would be typed into the next answer.
  if ((repeats && event.repeat) || ((busy || echo) && changesTheStep(event))) {
    event.preventDefault();
    event.stopImmediatePropagation();
    ignored ||= busy && !repeats;
    if (busy && !repeats) $("#saving").classList.add("now");
    return;
  }
  latest = event;
  if (!busy && !repeats && !["Control", "Meta", "Shift"].includes(event.key)) sentBy = null;
}

addEventListener("keydown", guard, true);
addEventListener("click", guard, true);
addEventListener("beforeinput", (event) => {
  if (!busy) return;
  event.preventDefault();
  ignored = true;
}, true);

export const isBusy = () => busy;

// Panels come without a token, and logging in to the admin in another tab changes it.
export const csrfToken = () => /(?:^|; )pixelproof_csrf=(\w+)/.exec(document.cookie)?.[1];

function setBusy(value) {
  busy = value;
  Object.assign($("#saving"), { hidden: !value, className: "" });
  $(".work").classList.toggle("busy", value);
}

addEventListener("htmx:configRequest", ({ detail }) => {
  // htmx does not notice a submit button that stands outside its form.
  const button = detail.triggeringEvent?.submitter;
  if (button?.name) detail.parameters[button.name] = button.value;
  if (csrfToken()) detail.parameters.csrfmiddlewaretoken = csrfToken();
});

addEventListener("htmx:beforeRequest", () => {
  [sentBy, ignored] = [latest, false];
  complain("");
  setBusy(true);
});

addEventListener("htmx:beforeSwap", ({ detail }) => {
  // These two come with a panel that says what was wrong.
  if ([400, 409].includes(detail.xhr.status) && detail.serverResponse.includes('id="panel"')) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
});

addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target.id !== "panel") return;
  arrivedAt = performance.now();
  setBusy(false);
  if (!ignored || detail.xhr.status !== 200) return;
  const verdict = detail.requestConfig.path.endsWith("/verdict/");
  complain(verdict
    ? "Your verdict was saved as you first sent it, without what you did while it was saving. “Back” lets you change it."
    : "Your first choice was saved. What you pressed while it was saving had no effect.", "ignored");
});

for (const type of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  addEventListener(type, ({ detail: { xhr } }) => {
    setBusy(false);
    sentBy = null;
    complain(xhr.status ? CAUSES[xhr.status] ?? "Not saved. The server had a problem. Please try again." : NO_REPLY, xhr.status ? "" : "offline");
  });
}

addEventListener("online", () => {
  if ($("#trouble").dataset.cause === "offline") complain("The connection is back. Please send this step again.");
});
