// Asking the server, and listening to the page.

/** The answer as {ok, data} if it is JSON, or as {ok, part} if it is a piece of a page. */
export async function ask(address, body) {
  const files = body ? [...body.values()].filter((value) => value instanceof File) : [];
  const { mostBytes, tooLarge } = document.body.dataset;
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) return refusal(tooLarge);
  try {
    const method = body ? "POST" : "GET";
    const response = await fetch(address, { method, body, headers: { "X-Tamiz-Part": "1" } });
    if (response.headers.get("Content-Type")?.startsWith("application/json")) {
      return { ok: response.ok, data: await response.json() };
    }
    const template = document.createElement("template");
    template.innerHTML = await response.text();
    return { ok: response.ok, part: template.content };
  } catch {
    return refusal("Tamiz is not answering. Start it again, open the address that it prints in a new tab, and then try this once more.");
  }
}

function refusal(message) {
  const part = new DocumentFragment();
  part.append(element("p", { className: "note problem", role: "alert" }, message));
  return { ok: false, part };
}

/** Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Replace a region's contents. If the keyboard's focus was among them, it stays in the region. */
export function fill(region, ...children) {
  const focused = region.contains(document.activeElement);
  region.replaceChildren(...children);
  if (!focused) return;
  region.tabIndex = -1;
  region.focus({ preventScroll: true });
}

/** Handle an event from any element that fits the selector, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const source = event.target.closest?.(selector);
    if (source) handle(source, event);
  });
}

/** Set a control as if the user had. */
export function setValue(control, value) {
  if (control.options && ![...control.options].some((option) => option.value === value)) {
    control.add(new Option(value, value));
  }
  control.value = value;
  control.dispatchEvent(new Event("change", { bubbles: true }));
}
