// A button with data-copy copies the field before it.

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const field = target.previousElementSibling;
  field.select();
  // The clipboard API exists only on HTTPS and loopback.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
