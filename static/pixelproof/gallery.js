// The gallery's filters and its selection, and the keys that move through its grid.

const filters = document.querySelector("#filters");
const selection = document.querySelector("#selection");
if (filters instanceof HTMLFormElement) applyOnChange(filters);
if (selection instanceof HTMLFormElement) {
  countSelected(selection);
  selection.addEventListener("keydown", moveByKey);
}

/** @param {HTMLFormElement} form */
function applyOnChange(form) {
  let changed = "";
  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement)) return;
    changed = target.name;
    form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    if (changed === "column") formData.delete("value");
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
  addEventListener("pageshow", () => {
    changed = "";
    form.reset(); // after Back, the menus must show this address's filters
  });
}

/** @param {HTMLFormElement} form */
function countSelected(form) {
  const boxes = () => [...form.querySelectorAll("input")].filter((each) => each.name === "pick");
  const unticked = () => boxes().filter((each) => !each.checked);
  const all = [...form.querySelectorAll("input")].find((each) => each.name === "all");
  let lastClicked = -1;

  function show() {
    if (all && unticked().length === boxes().length) all.checked = false;
    const among = all?.checked ? Number(form.dataset.total) : boxes().length;
    form.querySelector("output")?.replaceChildren((among - unticked().length).toLocaleString("en"));
  }

  function tickPage() {
    for (const box of boxes()) box.checked = true;
    show();
  }

  form.addEventListener("click", (event) => {
    const tile = event.target instanceof Element ? event.target.closest(".tile") : null;
    const box = tile?.querySelector("input");
    if (!box || !(event.target === box || event.shiftKey)) return;
    if (event.target !== box) {
      event.preventDefault();
      box.checked = true;
    }
    const at = boxes().indexOf(box);
    const from = event.shiftKey && lastClicked >= 0 ? lastClicked : at;
    for (const each of boxes().slice(Math.min(from, at), Math.max(from, at) + 1)) each.checked = box.checked;
    lastClicked = at;
    show();
  });
  form.addEventListener("change", ({ target }) => (target === all && all?.checked ? tickPage() : show()));
  form.addEventListener("formdata", ({ formData }) => {
    if (!all?.checked) return;
    formData.delete("pick");
    for (const box of unticked()) formData.append("but", box.value);
  });
  document.querySelector("#select-page")?.addEventListener("click", tickPage);
  addEventListener("pageshow", show);
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
  const tile = event.target instanceof Element ? event.target.closest(".tile") : null;
  if (!tile?.parentElement || event.altKey || event.ctrlKey || event.metaKey) return;
  const tiles = [...tile.parentElement.children];
  const across = getComputedStyle(tile.parentElement).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (step) tiles[tiles.indexOf(tile) + step]?.querySelector("a")?.focus();
  else if (event.key === " ") tile.querySelector("input")?.click();
  // On a tick box, Enter would press the form's first button.
  else if (event.key === "Enter") tile.querySelector("a")?.click();
  else return;
  event.preventDefault();
}
