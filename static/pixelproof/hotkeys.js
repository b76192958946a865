// A key clicks the element whose data-key names it. Keys rest while a field has focus.

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

export const inField = (event) => event.target.matches?.(FIELDS);

function elementFor(event) {
  // On some layouts the number row gives digits only with Shift.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const names = [event.key.length === 1 ? event.key.toLowerCase() : event.key, event.shiftKey ? null : digit];
  const usable = [...document.querySelectorAll("[data-key]")].filter((each) => each.hidden || each.getClientRects().length);
  for (const name of names) {
    const found = usable.find((each) => each.dataset.key.split(" ").includes(name));
    if (found) return found;
  }
}

addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey;
  // A key that is held down must not run through one step after another.
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) return event.preventDefault();
  if (inField(event) && event.key === "Escape") return event.target.blur();
  if (command ? event.key !== "Enter" : inField(event)) return;
  if (event.key === "Enter" && !command && event.target.matches("a, button, summary")) return;
  const element = elementFor(event);
  if (!element || (event.repeat && !element.dataset.view)) return;
  event.preventDefault();
  element.click();
});

addEventListener("click", (event) => {
  // The second half of a double click would land on whatever the next step has put under the pointer.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
  // After a mouse click on a tool, Enter should again mean the step's own action.
  if (event.detail) event.target.closest("button[type=button]")?.blur();
}, true);
