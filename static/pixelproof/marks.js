// Draws marks over an image: a world's proof, a reviewer's sketch. Marks are data in the image's pixels, and become only shapes and text.

// Each colour with the colour of text on it. The first four are the pen's.
export const PALETTE = [
  ["#e6194b", "#fff"], ["#0057e7", "#fff"], ["#00a63e", "#000"], ["#ff8c00", "#000"],
  ["#911eb4", "#fff"], ["#00d0e8", "#000"], ["#ffe119", "#000"], ["#ff4fd8", "#000"],
  ["#7a4a12", "#fff"], ["#a6f000", "#000"], ["#00706e", "#fff"], ["#1a1a40", "#fff"],
  ["#c9a7ff", "#000"], ["#800020", "#fff"], ["#ffb3a0", "#000"], ["#767676", "#fff"],
];

export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

const corner = ({ at: [x, y], radius }) => [x - radius * Math.SQRT1_2, y - radius * Math.SQRT1_2];

// For each kind: the element that outlines it, that element's attributes, and where its label goes.
const SHAPES = {
  path: ({ points, closed }) => [closed ? "polygon" : "polyline", { points: [points[0], ...points].join(" ") }, points[0]],
  ring: (mark) => ["circle", { cx: mark.at[0], cy: mark.at[1], r: mark.radius }, corner(mark)],
  box: ({ box: [x, y, right, bottom] }) => ["rect", { x, y, width: right - x, height: bottom - y }, [x, y]],
  dot: ({ at }) => [null, null, at],
};

/** It keeps its size on the screen at any zoom. Without a label it is a plain dot. */
function badge([x, y], label, [fill, ink]) {
  const height = label ? 19 : 10;
  const width = Math.max(height, [...label].length * 7.5 + 6);
  const plate = svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2, fill });
  return svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: "label" }, plate, svg("text", { fill: ink }, label)));
}

/** Replaces what `layer` shows. Labels lie above all lines. */
export function draw(layer, marks) {
  const [lines, labels] = [svg("g"), svg("g")];
  for (const mark of marks) {
    const colours = PALETTE[(mark.colour ?? 0) % PALETTE.length];
    const [name, attributes, anchor] = SHAPES[mark.kind](mark);
    if (name) {
      lines.append(svg(name, { ...attributes, class: "halo" }), svg(name, { ...attributes, class: "line", stroke: colours[0] }));
    }
    if (mark.label || !name) labels.append(badge(anchor, mark.label ?? "", colours));
  }
  layer.replaceChildren(lines, labels);
}

/** A sketch's dots are tally marks. Each colour counts by itself, from 1. */
export function numbered(sketch) {
  const counts = {};
  return sketch.map((mark) => {
    if (mark.kind !== "dot") return mark;
    counts[mark.colour] = (counts[mark.colour] ?? 0) + 1;
    return { ...mark, label: String(counts[mark.colour]) };
  });
}
