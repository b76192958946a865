// Shows an instance's images, all together or one alone, with zoom, pan and pinch, and with pins and marks laid over them.
// It starts by itself on each copy of templates/review/viewer.html. `new Viewer(element)` gives the one that runs there.

import { inField } from "./hotkeys.js";
import { draw, numbered, svg } from "./marks.js";
import { Scratch } from "./scratch.js";

const ZOOM_STEP = 1.5;
const MAX_SCALE = 32;
const MARGIN = 12;
const CAPTION = 24; // the height of an image's name, where there are several
const PAN_PIXELS = 60;
const DOUBLE_TAP = { milliseconds: 400, pixels: 40, zoom: 2.5 };
const DRAG_PIXELS = { mouse: 4, touch: 10 };
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const running = new WeakMap();
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
const between = (one, other) => ({ clientX: (one.clientX + other.clientX) / 2, clientY: (one.clientY + other.clientY) / 2 });
const addressOf = (image) => image?.dataset.address ?? image?.getAttribute("src");
const isLoaded = (image) => image.complete && image.naturalWidth > 0;
const hasFailed = (image) => image.complete && !image.naturalWidth;

export class Viewer {
  /** Called with {image, x, y} and the type of pointer when an image is clicked with no tool in hand. x and y run from 0 to 1. */
  onPoint = () => {};
  /** Called when an image has loaded or failed. */
  onSettle = () => {};
  /** Null where the page offers no scratch layer. */
  scratch = null;

  #sheets = []; // {element, image, overlay, scale} for each image
  #alone = null; // which image is shown alone; null shows them all
  #fitted = true;
  #ahead = null;
  #proof = null;
  #pointers = new Map();
  #gesture = null;
  #lastTap = null;

  constructor(root) {
    if (running.has(root)) return running.get(root);
    running.set(root, this);
    this.root = root;
    this.scroller = root.querySelector(".scroller");
    this.#adopt([...this.scroller.children]);
    if (root.querySelector('[data-view="pen"]')) this.scratch = new Scratch(this);
    const actions = {
      fit: () => this.fit(),
      actual: () => this.zoomTo(1),
      in: () => this.#zoomBy(ZOOM_STEP),
      out: () => this.#zoomBy(1 / ZOOM_STEP),
      select: (button) => this.select(button.value ? Number(button.value) : null),
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      reload: () => this.#reload(),
      proof: (button) => this.toggleProof(button, () => fetch(button.dataset.url)),
      pins: (button) => root.classList.toggle("without-pins", !toggle(button)),
      sketch: (button) => this.#showSketch(button, toggle(button)),
      ...this.scratch?.actions,
    };
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-view]");
      actions[button?.dataset.view]?.(button);
    });
    this.scroller.addEventListener("pointerdown", (event) => this.#press(event));
    this.scroller.addEventListener("pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel"]) this.scroller.addEventListener(type, (event) => this.#release(event));
    this.scroller.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#fitted && this.fit()).observe(this.scroller, { box: "border-box" });
    for (const { dataset } of root.querySelectorAll("[data-pin]")) {
      this.#addPin({ image: Number(dataset.image), x: dataset.x, y: dataset.y }, dataset.pin);
    }
    for (const button of root.querySelectorAll('[data-view="sketch"]')) this.#showSketch(button, true);
  }

  get images() {
    return this.#sheets.map((sheet) => sheet.image);
  }

  get ready() {
    return this.images.every(isLoaded);
  }

  get failed() {
    return this.images.some(hasFailed);
  }

  /** The old images go at once, so that they are never seen beside a new question. True if anything changed. */
  show(urls) {
    if (String(urls) === String(this.images.map(addressOf))) return false;
    const ahead = (url) => addressOf(this.#ahead) === url && !hasFailed(this.#ahead);
    const elements = urls.map((url) => {
      const element = make("div", { className: "sheet" });
      element.append(ahead(url) ? this.#ahead : make("img", { src: url }));
      return element;
    });
    this.scroller.replaceChildren(...elements);
    this.#adopt(elements);
    return true;
  }

  /** Images may not be cached, so the element itself is kept. `pixels` is the image as a data URL, if it has come already. */
  preload(url, pixels) {
    if (addressOf(this.#ahead) === url) return;
    this.#ahead = make("img", { src: pixels ?? url });
    this.#ahead.dataset.address = url;
  }

  /** Shows one image alone, or all of them for null. */
  select(index) {
    this.#alone = this.#sheets.length === 1 ? 0 : index;
    this.#sheets.forEach(({ element }, at) => (element.hidden = this.#alone !== null && at !== this.#alone));
    this.root.classList.toggle("together", this.#alone === null);
    for (const tab of this.root.querySelectorAll('[data-view="select"]')) {
      tab.setAttribute("aria-pressed", tab.value === String(this.#alone ?? ""));
    }
    this.fit();
  }

  fit() {
    const shown = this.#sheets.filter(({ element }) => !element.hidden);
    const caption = this.#alone === null ? CAPTION : 0;
    const scales = (columns) => shown.map(({ image }) => Math.max(0.01, Math.min(
      (this.scroller.offsetWidth / columns - MARGIN) / (image.naturalWidth || 1),
      (this.scroller.offsetHeight / Math.ceil(shown.length / columns) - MARGIN - caption) / (image.naturalHeight || 1),
    )));
    // Several images take the number of columns that shows them largest.
    const merit = (columns) => scales(columns).reduce((sum, scale) => sum + Math.log(scale), 0);
    const columns = shown.reduce((best, _, at) => (merit(at + 1) > merit(best) ? at + 1 : best), 1);
    this.scroller.style.setProperty("--columns", columns);
    // Enlarged by whole steps only, so that all pixels stay the same size.
    scales(columns).forEach((room, at) => this.#resize(shown[at], room < 1 ? room : Math.floor(room)));
    this.#fitted = true;
    this.root.classList.remove("zoomed");
  }

  /** The point under the pointer, or else in the middle, stays where it is. Of several images, the nearest is taken. */
  zoomTo(scale, at = this.#middle()) {
    const point = this.#pointAt(at);
    if (point) this.#place(point, scale, at);
  }

  #place(point, scale, at) {
    if (this.#alone === null) this.select(point.image);
    const sheet = this.#sheets[point.image];
    this.#resize(sheet, clamp(scale, 0.05, MAX_SCALE));
    const box = sheet.image.getBoundingClientRect();
    this.scroller.scrollBy(box.left + point.x * box.width - at.clientX, box.top + point.y * box.height - at.clientY);
    this.#fitted = false;
    this.root.classList.add("zoomed");
  }

  /** Pans for an arrow key. In a field, left and right belong to the caret unless the field is empty. */
  pan(event) {
    const [dx, dy] = ARROWS[event.key] ?? [];
    if (dx === undefined || this.#fitted || event.altKey) return;
    if (inField(event) && (!event.target.matches("input") || (dx && event.target.value))) return;
    event.preventDefault();
    this.scroller.scrollBy(dx * PAN_PIXELS, dy * PAN_PIXELS);
  }

  get centre() {
    return this.#pointAt(this.#middle());
  }

  /** The page's own pin, or null. */
  markPin(point) {
    this.root.querySelector(".pin.own")?.remove();
    if (point) this.#addPin(point)?.classList.add("own");
  }

  /** Replaces the layer of this name on every image. A mark without `image` is on the first. */
  drawLayer(name, marks) {
    this.#sheets.forEach(({ overlay }, at) => {
      const layer = overlay.querySelector(`[data-layer="${name}"]`) ?? overlay.appendChild(svg("g", { "data-layer": name }));
      draw(layer, marks.filter((mark) => (mark.image ?? 0) === at));
    });
  }

  /** `request` fetches the proof, and is called only when it is first wanted. */
  async toggleProof(button, request) {
    const [sheets, on] = [this.#sheets, toggle(button)];
    if (!on) return this.drawLayer("proof", []);
    this.say("Fetching the proof…");
    this.#proof ??= request().then((reply) => reply.json()).catch(() => ({}));
    const { marks, detail } = await this.#proof;
    if (sheets !== this.#sheets) return;
    this.say(marks?.length ? "" : marks ? "This scene has nothing to mark." : detail ?? "The proof could not be fetched. Try again.");
    if (!marks) this.#proof = null;
    if (!marks?.length) button.setAttribute("aria-pressed", false);
    else if (button.ariaPressed === "true") this.drawLayer("proof", marks);
  }

  say(text) {
    Object.assign(this.root.querySelector(".saying"), { textContent: text, hidden: !text });
  }

  #adopt(elements) {
    this.#proof = this.#gesture = null;
    this.#sheets = elements.map((element, at) => {
      const overlay = element.appendChild(svg("svg", { "aria-hidden": true, preserveAspectRatio: "none" }));
      element.dataset.name = `Image ${at + 1}`;
      return { element, image: element.querySelector("img"), overlay, scale: 1 };
    });
    const tabs = this.root.querySelector(".pictures");
    tabs.hidden = elements.length < 2;
    tabs.querySelector("span").replaceChildren(...elements.map((_, at) => {
      const tab = make("button", { type: "button", value: at, textContent: at + 1, ariaLabel: `Image ${at + 1}` });
      tab.dataset.view = "select";
      return tab;
    }));
    this.say("");
    this.select(null);
    for (const sheet of this.#sheets) this.#watch(sheet);
  }

  #watch(sheet) {
    const { image, overlay } = sheet;
    const settle = () => {
      if (!this.images.includes(image)) return;
      overlay.setAttribute("viewBox", `0 0 ${image.naturalWidth || 1} ${image.naturalHeight || 1}`);
      this.root.querySelector(".failed").hidden = !this.failed;
      if (this.#fitted) this.fit();
      this.onSettle();
    };
    const alt = this.#sheets.length > 1 ? sheet.element.dataset.name : "The picture that the question is about";
    Object.assign(image, { alt, draggable: false, onload: settle, onerror: settle });
    settle();
  }

  #reload() {
    for (const sheet of this.#sheets.filter(({ image }) => hasFailed(image))) {
      const again = make("img", { src: addressOf(sheet.image) });
      sheet.image.replaceWith(again);
      sheet.image = again;
      this.#watch(sheet);
    }
  }

  /** Goes round: all of them, the first, the second, and so on. */
  #step(by) {
    const places = this.#sheets.length + 1;
    const place = ((this.#alone ?? -1) + 1 + by + places) % places;
    this.select(place ? place - 1 : null);
  }

  #showSketch(button, on) {
    const marks = on ? JSON.parse(button.nextElementSibling.textContent) : [];
    this.drawLayer(`sketch-${button.value}`, numbered(marks));
  }

  #addPin({ image, x, y }, label) {
    const pin = make("span", { className: "pin" });
    if (label) pin.append(make("b", { textContent: label }));
    Object.assign(pin.style, { left: `${x * 100}%`, top: `${y * 100}%` });
    return this.#sheets[image]?.element.appendChild(pin);
  }

  #resize(sheet, scale) {
    const { image, overlay } = sheet;
    if (!isLoaded(image)) return;
    sheet.scale = scale;
    image.style.width = `${image.naturalWidth * scale}px`;
    image.classList.add("sized");
    image.classList.toggle("sharp", scale > 1 || (scale === 1 && Number.isInteger(devicePixelRatio)));
    // The size of a label's pixel in the image's pixels. Labels shrink a little on a small picture.
    overlay.style.setProperty("--unit", clamp((image.naturalWidth * scale) / 500, 0.75, 1) / scale);
    this.root.querySelector("output").value = this.#alone === null ? "" : `${Math.round(scale * 100)}%`;
  }

  #zoomBy(factor, at = this.#middle()) {
    const point = this.#pointAt(at);
    if (point && this.#alone === null) return factor > 1 && this.select(point.image);
    if (point) this.zoomTo(point.scale * factor, at);
  }

  #middle() {
    const box = this.scroller.getBoundingClientRect();
    return { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
  }

  /** The nearest point of the nearest image that is shown, or of the image `only`. */
  #pointAt({ clientX, clientY }, only) {
    const points = this.#sheets.flatMap(({ element, image, scale }, at) => {
      if (element.hidden || !isLoaded(image) || (only ?? at) !== at) return [];
      const box = image.getBoundingClientRect();
      const [left, top] = [clamp(clientX, box.left, box.right), clamp(clientY, box.top, box.bottom)];
      const [x, y] = [(left - box.left) / box.width, (top - box.top) / box.height];
      const pixel = [x * image.naturalWidth, y * image.naturalHeight].map((value) => Math.round(value * 10) / 10);
      return { image: at, x, y, pixel, scale, distance: Math.hypot(clientX - left, clientY - top) };
    });
    return points.sort((one, other) => one.distance - other.distance)[0];
  }

  #wheel(event) {
    // In a page that scrolls, the wheel is the page's until the image is zoomed or Ctrl is held.
    if (this.#fitted && !event.ctrlKey && this.root.dataset.wheel !== "zoom") return;
    event.preventDefault();
    this.#zoomBy(ZOOM_STEP ** (-clamp(event.deltaY * (event.ctrlKey ? 4 : 1), -120, 120) / 240), event);
  }

  // One pointer clicks, pans or draws. Two pinch and pan. With the pen, Shift or the middle button pans.

  #press(event) {
    const onScrollbar = event.target === this.scroller && event.pointerType === "mouse";
    if (event.button > 1 || onScrollbar) return;
    if (event.isPrimary) this.#pointers.clear();
    this.scroller.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    const point = this.#pointAt(event);
    if (this.#pointers.size > 1 || !point) {
      this.scratch?.endStroke({ keep: false });
      const [first] = this.#pointers.values();
      this.#gesture = { moved: true, held: this.#pointAt(between(first, event)), span: apart(first, event) };
      return;
    }
    const draws = this.scratch?.tool === "pen" && !event.shiftKey && !event.button && !point.distance;
    this.#gesture = { down: event, point, draws, moved: event.button === 1 };
    if (draws) this.scratch.extendStroke(point);
  }

  #move(event) {
    const [last, gesture] = [this.#pointers.get(event.pointerId), this.#gesture];
    if (!last || !gesture) return;
    if (gesture.draws) {
      this.#pointers.set(event.pointerId, event);
      const point = this.#pointAt(event, gesture.point.image);
      return point && this.scratch.extendStroke(point);
    }
    gesture.moved ||= apart(event, gesture.down) > (DRAG_PIXELS[event.pointerType] ?? DRAG_PIXELS.touch);
    if (!gesture.moved) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((each) => each !== event);
    if (other) this.#pinch(gesture, event, other);
    else this.scroller.scrollBy(last.clientX - event.clientX, last.clientY - event.clientY);
  }

  /** The point that lay between the two fingers when they came down stays between them. */
  #pinch({ held, span }, one, other) {
    if (!held || !span) return;
    if (this.#alone === null && apart(one, other) < span * ZOOM_STEP) return;
    this.#place(held, (held.scale * apart(one, other)) / span, between(one, other));
  }

  /** Two taps zoom in on their spot, or out again. */
  #tap(event, point) {
    const last = this.#lastTap;
    const twice = last && event.timeStamp - last.timeStamp < DOUBLE_TAP.milliseconds && apart(event, last) < DOUBLE_TAP.pixels;
    this.#lastTap = twice || event.pointerType === "mouse" ? null : event;
    if (!twice) this.onPoint(point, event.pointerType);
    else if (this.#fitted) this.#zoomBy(DOUBLE_TAP.zoom, event);
    else this.fit();
  }

  #release(event) {
    if (!this.#pointers.delete(event.pointerId) || !this.#gesture) return;
    const { point, draws, moved } = this.#gesture;
    const finished = event.type === "pointerup";
    if (draws) this.scratch.endStroke({ keep: finished });
    else if (finished && !moved && !point.distance) {
      if (this.scratch?.tool === "tally") this.scratch.tally(point);
      else this.#tap(event, point);
    }
  }
}

/** Flips a button that stays pressed, and says whether it now is. */
function toggle(button) {
  const on = button.getAttribute("aria-pressed") !== "true";
  button.setAttribute("aria-pressed", on);
  return on;
}

const startAll = () => document.querySelectorAll(".viewer").forEach((root) => new Viewer(root));
addEventListener("htmx:afterSwap", startAll);
startAll();
