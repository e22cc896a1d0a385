// What the page's parts share.

const COLOURS = ["#5cc8ff", "#ff8ad8", "#c3a6ff", "#ffffff", "#5eead4", "#ffb38a", "#d9f27e"];

export const $ = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const colourOf = (target) => COLOURS[(target.id - 1) % COLOURS.length];

/** Fetch from the server, throwing its own message if it refuses. With a body, POST it as JSON. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("The server is not answering. Your work is saved: start polartrack ui again.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The server answered ${response.statusText}.`);
}

/** Follow one drag that began with `event`, until the button is released or the drag is cancelled. */
export function drag(element, event, onMove, onEnd) {
  const listening = new AbortController();
  const on = (type, listener) => element.addEventListener(type, listener, { signal: listening.signal });
  element.setPointerCapture(event.pointerId);
  on("pointermove", onMove);
  for (const type of ["pointerup", "pointercancel"]) {
    on(type, () => {
      listening.abort();
      onEnd?.(type === "pointerup");
    });
  }
}
