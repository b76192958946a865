// Opens a tile of the gallery in place. Keys move on from it, and rule on it.

const found = document.querySelector("#closer");
if (found instanceof HTMLDialogElement) openTilesIn(found);

/** @param {HTMLDialogElement} dialog */
function openTilesIn(dialog) {
  const tiles = () => [...document.querySelectorAll("li")].filter((each) => each.dataset.pk);
  let at = -1;
  let latest = 0; // counts the requests, so that a slow reply never replaces a later one
  let isRuling = false;
  let hasRuled = false;

  /** @param {number} place */
  async function open(place) {
    const tile = tiles()[place];
    if (!tile) return turnPage(place < 0);
    at = place;
    history.replaceState(null, "", `#${tile.id}`);
    if (!dialog.open) dialog.showModal();
    await load(dialog.dataset.url?.replace("/0/", `/${tile.dataset.pk}/`) ?? "");
  }

  /** @param {boolean} backwards */
  function turnPage(backwards) {
    const link = document.querySelector(`a[rel=${backwards ? "prev" : "next"}]`);
    if (!(link instanceof HTMLAnchorElement)) return;
    dialog.ariaBusy = "true";
    location.assign(`${link.href}#${backwards ? "last" : "first"}`);
  }

  /**
   * Shows the reply, and says whether the server did what was asked.
   * @param {string} url
   * @param {FormData} [body]
   */
  async function load(url, body) {
    const number = ++latest;
    dialog.ariaBusy = "true";
    const reply = await fetch(url, body && { method: "POST", body }).catch(() => null);
    const html = (await reply?.text().catch(() => "")) ?? "";
    if (number !== latest) return false;
    dialog.ariaBusy = "false";
    const view = new DOMParser().parseFromString(html, "text/html").querySelector(".closer");
    if (!(view instanceof HTMLElement)) {
      const why = reply?.redirected ? "You have been logged out." : "The server did not give this instance.";
      const note = Object.assign(document.createElement("p"), { className: "errornote", role: "alert" });
      note.append(`${why} ${body ? "Your ruling may not be saved. " : ""}Reload the page.`);
      dialog.replaceChildren(note);
      return false;
    }
    dialog.replaceChildren(view);
    view.focus();
    if (body) for (const fresh of view.querySelector("template")?.content.children ?? []) redraw(fresh);
    const sign = tiles()[at]?.querySelector(".sign")?.getAttribute("title");
    Object.assign(view.querySelector("[data-sign]") ?? {}, { textContent: sign, hidden: !sign });
    const tick = view.querySelector("header input");
    if (tick instanceof HTMLInputElement) tick.checked = Boolean(tiles()[at]?.querySelector("input")?.checked);
    return Boolean(reply?.ok);
  }

  /** @param {Element} fresh */
  function redraw(fresh) {
    const tile = document.getElementById(fresh.id);
    const said = fresh.querySelector(".said");
    if (!tile || !said || said.isEqualNode(tile.querySelector(".said"))) return;
    tile.className = fresh.className;
    tile.querySelector(".doubt")?.remove();
    tile.querySelector(".said")?.replaceWith(said);
  }

  document.querySelector(".grid")?.addEventListener("click", (event) => {
    if (!(event instanceof MouseEvent) || event.shiftKey || event.ctrlKey || event.metaKey) return;
    const tile = event.target instanceof Element && event.target.closest(".face")?.closest("li");
    if (!tile) return;
    event.preventDefault();
    void open(tiles().indexOf(tile));
  });

  dialog.addEventListener("click", ({ target }) => {
    const does = target instanceof Element && target.closest("[data-does]")?.getAttribute("data-does");
    if (target === dialog || does === "close") dialog.close();
    else if (does === "select") tiles()[at]?.querySelector("input")?.click();
    else if (does && !isRuling) void open(at + (does === "next" ? 1 : -1));
  });

  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    // While another instance loads, the form on the screen is still the last one's.
    if (dialog.ariaBusy === "true" || !(event.target instanceof HTMLFormElement)) return;
    isRuling = true;
    hasRuled = true;
    const body = new FormData(event.target, event.submitter);
    for (const tile of tiles()) body.append("shown", tile.dataset.pk ?? "");
    const isDone = await load(event.target.action, body);
    isRuling = false;
    if (isDone && dialog.open && !event.submitter?.hasAttribute("data-stays")) await open(at + 1);
  });

  addEventListener("keydown", (event) => {
    if (!dialog.open || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target instanceof HTMLInputElement && event.target.type === "text") return;
    const name = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const control = dialog.querySelector(`[data-keys="${CSS.escape(name)}"]`);
    if (!(control instanceof HTMLElement)) return;
    event.preventDefault();
    // A key that is held down may run through the pictures, but must never rule on them.
    if (event.repeat && !(control instanceof HTMLButtonElement && control.type === "button")) return;
    if (control.matches("[type=text]")) control.focus();
    else control.click();
  });

  dialog.addEventListener("close", () => {
    history.replaceState(null, "", location.pathname + location.search);
    if (!isRuling) dialog.replaceChildren();
    tiles()[at]?.querySelector("a")?.focus();
    if (hasRuled) void countStatesAgain();
    hasRuled = false;
  });

  const wanted = location.hash.slice(1);
  const place = { first: 0, last: tiles().length - 1 }[wanted] ?? tiles().findIndex(({ id }) => id === wanted);
  if (place >= 0) void open(place);
}

async function countStatesAgain() {
  const url = new URL(location.href);
  url.searchParams.set("from", "0"); // asking for a first page could sort it anew
  url.searchParams.delete("afresh");
  const reply = await fetch(url).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  const states = page.querySelector("#states");
  if (states) document.querySelector("#states")?.replaceWith(states);
}
