// A view's script runs in the same turn as this, up to its first await. So it sets every handler before that.
document.querySelector("main").classList.remove("unready");
document.querySelector("[autofocus]")?.focus();

export const byId = (id) => document.getElementById(id);
export const figure = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Users' text enters a page through text nodes alone.
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export function notify(message, failure = false) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message, className: failure ? "failure" : "" });
}

export async function call(method, path, body) {
  const asJson = body !== undefined && !(body instanceof File);
  const options = asJson ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(`/api${path}`, { method, ...options }).catch(() => {
    throw new Error("The server does not answer, so that was not saved. Is whyfor serve still running?");
  });
  const found = await response.json().catch(() => null);
  if (!response.ok) throw new Error(found?.error ?? `The server failed (${response.status}).`);
  return found;
}

// One action at a time. Its failure is shown, and loses nothing that was typed.
export async function attempt(doing, work) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  notify(doing);
  try {
    await work();
    notify("");
  } catch (error) {
    notify(error.message, true);
  } finally {
    document.body.ariaBusy = "false";
  }
}

// Work that leaves awaits one of these, so that the stale page stays busy. Back may show it again.
const gone = () => new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));

export function goTo(address, { replace = false } = {}) {
  location[replace ? "replace" : "assign"](address);
  return gone();
}

export function reload() {
  location.reload();
  return gone();
}

export function onSubmit(form, doing, work) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(doing, () => work(Object.fromEntries(new FormData(form))));
  });
}
