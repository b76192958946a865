// Sends the import form in the background, so that a large file shows its progress.
const form = document.getElementById("upload");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [bar, button, alert] = ["progress", "button", "[role=alert]"].map((name) => form.querySelector(name));
  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", ({ loaded, total }) => { bar.value = loaded / total; });
  request.addEventListener("loadend", () => {
    bar.hidden = true;
    button.disabled = false;
    if (request.status === 200 && request.responseURL !== location.href) {
      location.assign(request.responseURL);
    } else {
      const reply = new DOMParser().parseFromString(request.responseText, "text/html");
      alert.textContent = reply.querySelector(".errorlist")?.textContent ?? "The upload failed. Please try again.";
    }
  });
  request.open("POST", location.href);
  request.send(new FormData(form));
  alert.textContent = "";
  bar.hidden = false;
  button.disabled = true;
});
