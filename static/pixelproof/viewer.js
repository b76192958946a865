// Shows one image at a time, with fit, 1:1, zoom, pan and a pin, and keeps the next one loaded.

const ZOOM_STEP = 1.5;
const MAX_SCALE = 32;
const MARGIN = 12;
const DRAG_PIXELS = 4;

export class Viewer {
  /** Called with {x, y}, each from 0 to 1, when the image is clicked. */
  onPoint = () => {};

  #scale = 1;
  #fitted = true;
  #ahead = null;

  constructor(root) {
    this.root = root;
    this.scroller = root.querySelector(".scroller");
    this.image = root.querySelector("img");
    this.#watch();
    const actions = {
      fit: () => this.fit(),
      actual: () => this.zoomTo(1),
      in: () => this.zoomTo(this.#scale * ZOOM_STEP),
      out: () => this.zoomTo(this.#scale / ZOOM_STEP),
      reload: () => this.#swapIn(this.#load(this.image.getAttribute("src"))),
    };
    root.addEventListener("click", (event) => actions[event.target.closest("[data-view]")?.dataset.view]?.());
    this.scroller.addEventListener("pointerdown", (event) => this.#drag(event));
    this.scroller.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomTo(this.#scale * ZOOM_STEP ** (-Math.max(-120, Math.min(120, event.deltaY)) / 240), event);
    }, { passive: false });
    new ResizeObserver(() => this.#fitted && this.fit()).observe(root);
  }

  get ready() {
    return this.image.complete && this.image.naturalWidth > 0;
  }

  /** The old image goes at once, so that it is never seen beside a new question. */
  show(url) {
    if (url === this.image.getAttribute("src")) return;
    const loaded = this.#ahead?.getAttribute("src") === url && !(this.#ahead.complete && !this.#ahead.naturalWidth);
    this.#swapIn(loaded ? this.#ahead : this.#load(url));
  }

  /** Images may not be cached, so the element itself is kept. */
  preload(url) {
    if (this.#ahead?.getAttribute("src") !== url) this.#ahead = this.#load(url);
  }

  fit() {
    if (!this.ready) return;
    const room = Math.min(
      (this.scroller.offsetWidth - MARGIN) / this.image.naturalWidth,
      (this.scroller.offsetHeight - MARGIN) / this.image.naturalHeight,
    );
    // Enlarged by whole steps only, so that all pixels stay the same size.
    this.#resize(room < 1 ? room : Math.floor(room));
    this.#fitted = true;
    this.root.classList.remove("zoomed");
  }

  /** The point under the pointer, or else in the middle, stays where it is. */
  zoomTo(scale, at = this.#middle()) {
    if (!this.ready) return;
    const point = this.#pointAt(at);
    this.#resize(Math.min(MAX_SCALE, Math.max(0.05, scale)));
    const box = this.image.getBoundingClientRect();
    this.scroller.scrollBy(box.left + point.x * box.width - at.clientX, box.top + point.y * box.height - at.clientY);
    this.#fitted = false;
    this.root.classList.add("zoomed");
  }

  get centre() {
    return this.#pointAt(this.#middle());
  }

  markPin(point) {
    const pin = this.root.querySelector(".pin");
    pin.hidden = !point;
    if (point) Object.assign(pin.style, { left: `${point.x * 100}%`, top: `${point.y * 100}%` });
  }

  #load(url) {
    return Object.assign(new Image(), { src: url, alt: this.image.alt });
  }

  #swapIn(image) {
    this.image.replaceWith(image);
    this.image = image;
    this.#watch();
  }

  #watch() {
    const { image } = this;
    const settle = () => {
      if (image !== this.image) return;
      this.root.querySelector(".failed").hidden = this.ready || !image.complete || !image.src;
      this.fit();
    };
    Object.assign(image, { draggable: false, onload: settle, onerror: settle });
    settle();
  }

  #resize(scale) {
    this.#scale = scale;
    this.image.style.width = `${this.image.naturalWidth * scale}px`;
    this.image.classList.add("sized");
    this.image.classList.toggle("sharp", scale > 1 || (scale === 1 && Number.isInteger(devicePixelRatio)));
    this.root.querySelector("output").value = `${Math.round(scale * 100)}%`;
  }

  #middle() {
    const box = this.scroller.getBoundingClientRect();
    return { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
  }

  #pointAt({ clientX, clientY }) {
    const box = this.image.getBoundingClientRect();
    return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
  }

  /** A drag pans and a click points. A finger scrolls by itself, which cancels its pointer. */
  #drag(down) {
    if (down.button || down.target === this.scroller) return;
    const { scrollLeft, scrollTop } = this.scroller;
    const done = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: done.signal });
    let moved = false;
    on("pointermove", (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      moved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
      if (moved) this.scroller.scrollTo(scrollLeft - dx, scrollTop - dy);
    });
    on("pointercancel", () => done.abort());
    on("pointerup", () => {
      done.abort();
      if (!moved) this.onPoint(this.#pointAt(down));
    });
  }
}
