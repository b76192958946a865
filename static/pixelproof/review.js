// Ties the review page together: the panel that htmx swaps, the viewer, the pin, the proof and the reading of a typed answer.

import * as drafts from "./drafts.js";
import { inField, keysOf, reserveKeys, withLiveKeys } from "./hotkeys.js";
import { complain, csrfToken, isBusy, withdraw } from "./saving.js";
import { ARROWS, Viewer } from "./viewer.js";

const PIN_STEP = 0.01;
const NO_IMAGE = "The image did not load.";
const TYPING_PAUSE = 250; // milliseconds
const OPTION_KEY = /^[a-r\d]$/; // as in review/views/panels.py
const TYPED_KEY = /^[^+=_]$/; // An answer means the same without a leading plus, but not without a minus.
const SMALLEST_FORMULA = 0.6; // of its usual size

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const viewer = new Viewer($("#viewer"));
const sketch = () => viewer.scratch?.marks ?? [];
const keepDraft = () => drafts.keep($("#panel"), sketch());

// The panel

let shownAddress = null;
let choosingSpot = false; // whether "Pin a spot" waits for a finger

function showPanel() {
  const panel = $("#panel");
  const { here, images = 0, following, pixels } = panel.dataset;
  viewer.show(Array.from({ length: images }, (_, at) => `${here}image/${at ? `${at + 1}/` : ""}`));
  if (following) viewer.preload(following, pixels);
  const draft = panel.dataset.refused ? null : drafts.restore(panel);
  if (here !== shownAddress) viewer.scratch?.load(draft?.sketch ?? JSON.parse($("#sent-sketch")?.textContent ?? "[]"));
  if (draft && $("#leave") && !shownAddress) complain("These are changes that you made earlier and did not save.");
  shownAddress = here;
  if (panel.dataset.refused) keepDraft();
  choosingSpot = false;
  viewer.drawLayer("proof", []);
  viewer.root.classList.toggle("pinning", Boolean($("#pin")));
  reserveKeys(isForAnswering);
  fitFormulas();
  showPin();
  showPictures();
  offerSketch();
  offerToSkip();
  markCategory();
  readAnswer(0);
  scrollTo(0, 0);
  $(".side").scrollTo(0, 0);
  // On a touch screen, focus would open a keyboard over the image.
  const field = matchMedia("(hover: none)").matches ? null : $("#answer");
  (field ?? panel).focus({ preventScroll: true });
}

/** A tool never has a key that could begin this answer, or that locks an option on some other question. */
function isForAnswering(key, element) {
  return $("#answer") ? TYPED_KEY.test(key) : OPTION_KEY.test(key) && !element.closest("#panel");
}

/** A formula breaks at its operators. A part that is still too wide shrinks, and beyond that it scrolls. */
function fitFormulas() {
  const parts = all("#panel math");
  for (const part of parts) {
    part.classList.remove("scrolls");
    part.style.fontSize = "";
  }
  const room = (part) => part.closest(".option > span, h2, dd, li, p").getBoundingClientRect().width;
  const shares = parts.map((part) => room(part) / part.lastElementChild.getBoundingClientRect().width);
  parts.forEach((part, at) => {
    if (!(shares[at] < 0.995)) return;
    part.style.fontSize = `${Math.max(shares[at] * 0.96, SMALLEST_FORMULA) * parseFloat(getComputedStyle(part).fontSize)}px`;
    part.classList.toggle("scrolls", shares[at] * 0.96 < SMALLEST_FORMULA);
  });
}

addEventListener("resize", fitFormulas);
document.fonts.addEventListener("loadingdone", fitFormulas);

/** An option or answer that refers to an image shows that image. */
function showPictures() {
  for (const reference of all(":is(.options, .compare, .listed) .image-reference:not(:has(img))")) {
    const image = viewer.images.length > 1 && viewer.images[reference.dataset.image - 1];
    if (image?.naturalWidth) reference.prepend(make("img", { src: image.src, alt: "" }));
  }
}

function offerSketch() {
  if ($("#sending")) $("#sending").hidden = !sketch().length;
}

viewer.onSettle = () => {
  showPictures();
  if (viewer.ready) withdraw("image");
  offerToSkip();
};

/** Opens the skip with its reason filled in while an image is missing. */
function offerToSkip() {
  const reason = $("#reason");
  if (!reason || !(reason.value === NO_IMAGE || (viewer.failed && !reason.value))) return;
  reason.value = viewer.failed ? NO_IMAGE : "";
  reason.closest("details").open = viewer.failed;
}

if (viewer.scratch) {
  viewer.scratch.onChange = () => {
    offerSketch();
    keepDraft();
  };
}

// The pin

function pin() {
  const form = $("#verdict");
  return form?.pin_x.value ? { x: Number(form.pin_x.value), y: Number(form.pin_y.value), image: Number(form.pin_image.value) } : null;
}

function setPin(point) {
  if (!$("#pin:enabled") || isBusy()) return;
  const form = $("#verdict");
  const share = (value) => Math.min(1, Math.max(0, value)).toFixed(4);
  [form.pin_x.value, form.pin_y.value, form.pin_image.value] = point ? [share(point.x), share(point.y), point.image] : ["", "", ""];
  viewer.say("");
  showPin();
  keepDraft();
}

function showPin() {
  if ($("#pin")) $("#pin span").textContent = pin() ? "Remove the pin" : "Pin a spot";
  viewer.markPin(pin());
}

/** The key puts a pin in the middle, for the arrow keys to move. A finger or a mouse goes on to choose the spot. */
function pressPinButton(byPointer) {
  if (pin() || !byPointer) return setPin(pin() ? null : viewer.centre);
  viewer.scratch?.choose(null);
  viewer.root.scrollIntoView({ block: "nearest" });
  viewer.say("Now point at the spot.");
  choosingSpot = true;
}

// A finger touches the image to zoom and to pan, so it pins only when asked to.
viewer.onPoint = (point, pointerType) => {
  if (pointerType === "mouse" || choosingSpot) setPin(point);
  choosingSpot = false;
};

// A typed answer. The server says how it reads, so that this is what a lock would store.

let readingTimer;

function readAnswer(delay) {
  clearTimeout(readingTimer);
  const [field, line] = [$("#answer"), $("#reading")];
  if (!field) return;
  if (field.matches("[data-searches]")) return searchOptions();
  const text = field.value;
  line.replaceChildren();
  if (delay) line.scrollIntoView({ block: "nearest" });
  // A plain count can only be read as itself, and most typed answers are counts.
  if (field.dataset.kind === "integer" && /^(0|[1-9]\d{0,8})$/.test(text)) return line.append("Reads as ", make("strong", { textContent: text }));
  if (!text.trim() || text === field.defaultValue) return; // The default is a refused answer, and a notice says why.
  readingTimer = setTimeout(async () => {
    const reply = await fetch(`${shownAddress}reading/?${new URLSearchParams({ answer: text })}`).catch(() => null);
    const html = reply?.ok ? await reply.text() : "";
    if (field.value === text) line.innerHTML = html;
  }, delay);
}

// Finding one of very many options. Enter takes the one that is marked, and nothing is marked until something is typed.

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_]+/g, " ").trim();
const valueOf = (option) => (option.control ?? option).value;
const listedOrder = new WeakMap();
let found = [];

/** The whole option first, then one that begins with the text, then one with a word that does, then any with all its words. */
function closeness(option, typed) {
  const [text, sought] = [plain(valueOf(option)), plain(typed)];
  const holds = [valueOf(option) === typed, text === sought, text.startsWith(sought), text.includes(` ${sought}`)];
  return [...holds, sought.split(" ").every((word) => text.includes(word))].indexOf(true);
}

function searchOptions() {
  const [list, typed] = [$(".options"), $("#answer").value.trim()];
  if (!listedOrder.has(list)) listedOrder.set(list, [...list.children]);
  const options = listedOrder.get(list);
  const ranks = new Map(options.map((option) => [option, typed ? closeness(option, typed) : 0]));
  found = options.filter((option) => ranks.get(option) >= 0).sort((one, other) => ranks.get(one) - ranks.get(other));
  for (const option of options) option.hidden = ranks.get(option) < 0 && !option.control?.checked;
  if (found.some((option, at) => option !== list.children[at])) list.prepend(...found);
  list.scrollTo(0, 0);
  markFound(typed === "?" && ranks.get(found[0]) !== 0 ? $(".unsure") : typed && found[0]);
}

function markFound(option) {
  $(".found")?.classList.remove("found");
  const line = $("#reading");
  if (!option) return line.replaceChildren(!found.length ? "No option has these words." : $("#lock-chosen") ? "Enter locks those that are ticked." : "");
  option.classList.add("found");
  if (!matchMedia("(hover: none)").matches) option.scrollIntoView({ block: "nearest" });
  const does = option.control ? (option.control.checked ? "unticks" : "ticks") : "locks";
  line.replaceChildren(`Enter ${does} `, make("strong", { textContent: option.matches(".unsure") ? "I can’t tell" : valueOf(option) }));
}

function takeFound() {
  const [option, field] = [$(".found"), $("#answer")];
  if (!option) return field.value.trim() || $("#lock-chosen")?.click();
  option.click();
  if (!option.control) return;
  field.value = "";
  field.focus();
  searchOptions();
  keepDraft();
}

addEventListener("keydown", (event) => {
  const searching = event.target.matches?.("[data-searches]") || (event.key === "Enter" && event.target.matches?.("body, #panel") && $("[data-searches]"));
  if (!searching || event.defaultPrevented || event.isComposing || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter") takeFound();
  else markFound(found[Math.max(0, Math.min(found.length - 1, found.indexOf($(".found")) + ARROWS[event.key][1]))]);
});

// Help

function openHelp() {
  const rows = withLiveKeys().filter((each) => keysOf(each).length && !each.closest(".options")).map((element) => {
    const labelled = element.closest("label") ?? element;
    const words = [...labelled.childNodes].filter((node) => !["KBD", "B"].includes(node.nodeName) && node.checkVisibility?.() !== false);
    const does = element.dataset.does ?? element.ariaLabel ?? words.map((node) => node.textContent).join(" ");
    const [row, cell] = [make("tr"), make("td")];
    cell.append(make("kbd", { textContent: labelled.querySelector("kbd")?.textContent ?? keysOf(element)[0] }));
    row.append(cell, make("th", { scope: "row", textContent: does }));
    return row;
  });
  $("#live-keys").replaceChildren(...rows);
  $("#help").showModal();
}

// Events

addEventListener("click", ({ target, detail }) => {
  if (target.closest("#pin")) pressPinButton(detail > 0);
  if (target.closest("#open-help")) openHelp();
  if (target.closest("#leave")) drafts.forget($("#panel"));
  if (target.closest("summary")) setTimeout(() => $("details[open] #reason")?.focus());
  if (target.closest("#proof")) {
    const request = () => fetch(`${shownAddress}proof/`, { method: "POST", headers: { "X-CSRFToken": csrfToken() } });
    viewer.toggleProof($("#proof"), request);
  }
  const number = target.closest(".asked .image-reference")?.dataset.image;
  if (viewer.images[number - 1]) viewer.select(number - 1);
  // A second click takes a category back.
  if (target.name === "category") {
    target.checked = !("chosen" in target.dataset);
    markCategory();
    keepDraft();
  }
});

/** Notes which category is chosen, and drops one whose flag is no longer ticked. */
function markCategory() {
  for (const radio of all("[name=category]")) {
    if (!radio.closest(".categories").previousElementSibling.control.checked) radio.checked = false;
    radio.toggleAttribute("data-chosen", radio.checked);
  }
}

// Zooming and drawing leave the caret in the answer's field.
viewer.root.addEventListener("mousedown", (event) => document.activeElement.id === "answer" && event.preventDefault());
$("#help").addEventListener("close", () => matchMedia("(hover: none)").matches || $("#answer")?.focus());

addEventListener("input", ({ target }) => {
  $("#panel > .notice:not(#instruction)")?.remove();
  withdraw("ignored");
  markCategory();
  keepDraft();
  if (target.id === "answer") readAnswer(TYPING_PAUSE);
});

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.metaKey || (event.ctrlKey && !event.altKey) || $("#help").open) return;
  // What is no key of the page is the start of the answer, whether it comes by AltGr, an accent or an input method.
  if (/^(\S|Dead|Process|Backspace)$/u.test(event.key) && !inField(event)) return $("#answer")?.focus();
  if (event.altKey) return;
  const [[dx, dy], point] = [ARROWS[event.key] ?? [], pin()];
  if (dx === undefined || event.target.type === "radio") return;
  if (!point || inField(event)) return viewer.pan(event);
  event.preventDefault();
  setPin({ ...point, x: point.x + dx * PIN_STEP, y: point.y + dy * PIN_STEP });
});

addEventListener("htmx:configRequest", (event) => {
  const { target, detail } = event;
  if (target.matches("[data-needs-image]") && !viewer.ready) {
    complain("Not saved: the image has not loaded. Wait for it, or skip this one.", "image");
    event.preventDefault();
  }
  if (target.send_sketch?.checked && target.querySelector(".flag :checked")) detail.parameters.sketch = JSON.stringify(sketch());
});

/** In a quick study an answer may end the review, and then the reply is no second step. */
const isOver = ({ requestConfig, xhr }) => !requestConfig.path.endsWith("/answer/") || (Boolean($(".quick")) && !xhr.response.includes('id="verdict"'));

addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.status === 200 && isOver(detail)) drafts.forget($("#panel"));
});

addEventListener("htmx:afterSwap", ({ target }) => target.id === "panel" && showPanel());

// The back button may bring back a page from memory that the server has moved on from.
addEventListener("pageshow", (event) => event.persisted && location.reload());

showPanel();
