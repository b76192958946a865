// A key clicks the element whose data-key names it. In a field, only the keys of elements with data-in-field work.

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

export const inField = (event) => event.target.matches?.(FIELDS);
export const keysOf = (element) => element.dataset.key.split(" ").filter(Boolean);

/** The elements that a key can reach now. Of several viewers, the one in use comes first. */
export function withLiveKeys() {
  const inUse = (element) => Number(Boolean(element.closest(".viewer:is(:hover, :focus-within)")));
  return [...document.querySelectorAll("[data-key]")]
    .filter((each) => (each.hidden || each.getClientRects().length) && !each.matches(":disabled"))
    .sort((one, other) => inUse(other) - inUse(one));
}

export function elementFor(event) {
  const character = event.key.length === 1;
  const names = [character ? event.key.toLowerCase() : event.key];
  // On some layouts the number row gives digits only with Shift, and the letters are not Latin.
  if (!event.shiftKey) names.push(/^Digit(\d)$/.exec(event.code)?.[1]);
  if (character && /[^\p{Script=Latin}\P{L}]/u.test(event.key)) names.push(/^Key(.)$/.exec(event.code)?.[1].toLowerCase());
  let usable = withLiveKeys();
  if (inField(event)) {
    // Enter in one form's field must never press another form's button.
    usable = usable.filter((each) => !each.form || each.form === event.target.form);
    if (!(event.ctrlKey || event.metaKey)) usable = character ? [] : usable.filter((each) => "inField" in each.dataset);
  }
  return names.map((name) => usable.find((each) => keysOf(each).includes(name))).find(Boolean);
}

/** Takes from each element the keys for which `isTaken(key, element)` holds. It falls back on its next key, or shows none. */
export function reserveKeys(isTaken) {
  for (const element of document.querySelectorAll("[data-key]:not(.option, .option *)")) {
    const label = element.querySelector("kbd");
    const usual = (element.dataset.usualKey ??= element.dataset.key).split(" ");
    const free = usual.filter((key) => !isTaken(key, element));
    element.dataset.key = free.join(" ");
    if (!label) continue;
    label.dataset.usual ??= label.textContent;
    Object.assign(label, { hidden: !free.length, textContent: free[0] === usual[0] ? label.dataset.usual : free[0] ?? "" });
  }
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey;
  // A key that is held down must not run through one step after another.
  if (event.repeat && event.key === "Enter" && (command || !event.target.matches("textarea"))) return event.preventDefault();
  if (inField(event) && event.key === "Escape") return event.target.blur();
  if (command && event.key !== "Enter") return;
  if (event.key === "Enter" && !command && event.target.matches("a, button, summary")) return;
  const element = elementFor(event);
  if (!element) return;
  event.preventDefault();
  if (!event.repeat || "repeats" in element.dataset) element.click();
});

addEventListener("click", (event) => {
  // The second half of a double click would land on whatever the next step has put under the pointer.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
  // After a mouse click on a tool, Enter should again mean the step's own action.
  if (event.detail) event.target.closest("button[type=button]")?.blur();
}, true);
