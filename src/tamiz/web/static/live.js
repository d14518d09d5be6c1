// While work is going on, the page is fetched again and its [data-live] parts are replaced.
// Nothing else is touched, so focus and ticks stay. A new data-state draws the page afresh.
const PAUSE_MS = 1000;

async function fetched() {
  try {
    const response = await fetch(location.href);
    if (response.status === 403) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

async function poll() {
  const page = await fetched();
  document.getElementById("offline").hidden = page !== null;
  if (page) {
    const stateOf = (root) => root.getElementById("main").dataset.state;
    if (stateOf(page) !== stateOf(document)) return location.reload();
    const parts = new Map([...page.querySelectorAll("[data-live]")].map((part) => [part.dataset.live, part]));
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = parts.get(part.dataset.live);
      if (fresh && !fresh.isEqualNode(part)) part.replaceChildren(...fresh.childNodes);
    }
    if (!page.querySelector("[data-polls]")) return;
  }
  setTimeout(poll, PAUSE_MS);
}

if (document.querySelector("[data-polls]")) setTimeout(poll, PAUSE_MS);
