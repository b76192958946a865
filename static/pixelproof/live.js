// Keeps every live panel of the admin going through a failed poll, and keeps the login page out of it.

const RETRY_MS = 3000;
const login = document.querySelector("script[data-login]").dataset.login;

function tell(text, link) {
  document.getElementById("live-notice")?.remove();
  if (!text) return;
  const notice = Object.assign(document.createElement("p"), { id: "live-notice", className: "errornote" });
  notice.setAttribute("role", "status");
  notice.append(text, " ");
  if (link) notice.append(Object.assign(document.createElement("a"), link));
  document.getElementById("content").prepend(notice);
}

const isLogin = (xhr) => xhr.responseURL && new URL(xhr.responseURL).pathname === login;

addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (isLogin(detail.xhr)) detail.shouldSwap = false;
});

addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const { elt, verb, path } = requestConfig;
  if (isLogin(xhr)) {
    const here = encodeURIComponent(location.pathname + location.search);
    tell("You have been logged out, so this page is no longer updated.", {
      href: `${login}?next=${here}`,
      textContent: "Log in",
    });
  } else if (verb !== "get") {
    return;
  } else if (xhr.status === 0 || xhr.status >= 500 || xhr.status === 429) {
    tell("The server does not answer, so this page may be out of date. Trying again.");
  } else {
    return tell(xhr.status >= 400 && "This page can no longer be updated. Reload it.");
  }
  // A panel with "every" asks again by itself. Any other asks once, and relies on the answer to ask again.
  if (verb === "get" && !elt.getAttribute("hx-trigger")?.includes("every")) {
    setTimeout(() => elt.isConnected && htmx.ajax("GET", path, { source: elt }).catch(() => {}), RETRY_MS);
  }
});
