// The scratch layer: numbered tally marks and a pen, with undo and clear. review/sketches.py checks what is sent of it.

import { PALETTE, numbered } from "./marks.js";

const COLOURS = ["red", "blue", "green", "orange"];
const MAX_MARKS = 1000;
const MAX_POINTS = 20000;
const PEN_STEP = 3; // pixels on the screen between two points of a stroke

export class Scratch {
  /** Called when the marks have changed. */
  onChange = () => {};
  /** "tally", "pen" or null. */
  tool = null;

  #marks = [];
  #earlier = [];
  #stroke = null;
  #colour = 0;

  constructor(viewer) {
    this.viewer = viewer;
    this.actions = {
      tally: () => this.choose(this.tool === "tally" ? null : "tally"),
      pen: () => this.choose(this.tool === "pen" ? null : "pen"),
      colour: () => {
        this.#colour = (this.#colour + 1) % COLOURS.length;
        this.#showTools();
      },
      undo: () => this.#earlier.length && this.#set(this.#earlier.pop()),
      clear: () => this.#marks.length && this.#change([]),
    };
    this.#showTools();
  }

  get marks() {
    return this.#marks;
  }

  /** Starts afresh from these marks. Undo takes them back one by one. */
  load(marks) {
    [this.#marks, this.#stroke] = [marks, null];
    this.#earlier = marks.map((_, count) => marks.slice(0, count));
    this.#draw();
  }

  choose(tool) {
    this.tool = tool;
    this.#showTools();
  }

  tally(point) {
    if (this.#hasRoom()) this.#change([...this.#marks, { kind: "dot", ...this.#common(point), at: point.pixel }]);
  }

  extendStroke(point) {
    if (!this.#hasRoom()) return;
    this.#stroke ??= { kind: "path", ...this.#common(point), points: [] };
    const [[x, y], last] = [point.pixel, this.#stroke.points.at(-1)];
    if (last && Math.hypot(x - last[0], y - last[1]) * point.scale < PEN_STEP) return;
    this.#stroke.points.push(point.pixel);
    this.viewer.drawLayer("stroke", [this.#stroke]);
  }

  endStroke({ keep }) {
    const stroke = this.#stroke;
    this.#stroke = null;
    if (stroke && keep) this.#change([...this.#marks, stroke]);
    else this.viewer.drawLayer("stroke", []);
  }

  #common(point) {
    return { image: point.image, colour: this.#colour };
  }

  #hasRoom() {
    const points = [...this.#marks, this.#stroke].reduce((sum, mark) => sum + (mark?.points?.length ?? 1), 0);
    const room = this.#marks.length < MAX_MARKS && points < MAX_POINTS;
    if (!room) this.viewer.say("The scratch layer is full. Undo or clear some marks.");
    return room;
  }

  #change(marks) {
    this.#earlier.push(this.#marks);
    this.#set(marks);
  }

  #set(marks) {
    this.#marks = marks;
    this.viewer.say("");
    this.#draw();
    this.onChange();
  }

  #draw() {
    this.viewer.drawLayer("scratch", numbered(this.#marks));
    this.viewer.drawLayer("stroke", []);
    this.#showTools();
  }

  #showTools() {
    const button = (name) => this.viewer.root.querySelector(`[data-view="${name}"]`);
    for (const name of ["tally", "pen"]) button(name).setAttribute("aria-pressed", this.tool === name);
    this.viewer.root.classList.toggle("marking", Boolean(this.tool));
    button("colour").style.setProperty("--ink", PALETTE[this.#colour][0]);
    button("colour").ariaLabel = `Next colour; now ${COLOURS[this.#colour]}`;
    button("undo").classList.toggle("idle", !this.#earlier.length);
    button("clear").classList.toggle("idle", !this.#marks.length);
    const count = this.#marks.filter((mark) => mark.kind === "dot" && mark.colour === this.#colour).length;
    button("tally").querySelector("b").textContent = count || "";
  }
}
