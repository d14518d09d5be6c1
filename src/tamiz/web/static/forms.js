// Forms are sent in the background and never redrawn, so an error loses nothing that was entered.
//
//   data-into="ID"     the answer goes into this region
//   data-auto="PATH"   the form is also sent there on loading and after each change
//   data-on-change     it is sent to its own action after each change
//   data-eager         a change is sent at once, without waiting for the last one's answer
//   data-kept          its values are kept in the address, so that reloading keeps them
//
// Attributes are read with getAttribute, since fields named "method" or "dataset" hide properties.
import { clearProblems, linkFlags, showProblem } from "./problems.js";
import { ask, element, fill, on, setValue } from "./server.js";

const PAUSE_MS = 300;
const states = new WeakMap();

function stateOf(form) {
  if (!states.has(form)) states.set(form, { latest: 0, sending: false, stale: false, timer: 0 });
  return states.get(form);
}

function regionOf(form) {
  return document.getElementById(form.getAttribute("data-into"));
}

async function send(form, action, { asked }) {
  const [state, region] = [stateOf(form), regionOf(form)];
  const ticket = ++state.latest;
  region.ariaBusy = "true";
  if (region.dataset.busyWords) {
    const spinner = element("span", { className: "spinner" });
    fill(region, element("p", { className: "waiting" }, spinner, region.dataset.busyWords));
  }
  const { ok, data, part } = await ask(action, new FormData(form));
  if (data?.address) {
    region.ariaBusy = "false";
    if (region.dataset.busyWords) region.replaceChildren();
    return location.assign(data.address);
  }
  if (ticket !== state.latest) return;
  region.ariaBusy = "false";
  clearProblems(form);
  if (!ok) return showProblem(form, region, part, { asked });
  fill(region, part);
  linkFlags(form, region);
  region.dispatchEvent(new Event("tamiz:filled", { bubbles: true }));
  if (asked) region.scrollIntoView({ block: "nearest" });
}

/** One at a time: changes that come meanwhile are sent together afterwards. */
async function refresh(form) {
  const state = stateOf(form);
  state.stale = true;
  if (state.sending && !form.hasAttribute("data-eager")) return;
  state.sending = true;
  while (state.stale) {
    state.stale = false;
    await send(form, form.getAttribute("data-auto") ?? form.getAttribute("action"), { asked: false });
  }
  state.sending = false;
}

function keepInAddress(form) {
  const filled = [...new FormData(form)].filter(([, value]) => typeof value === "string" && value);
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
}

on("submit", "form[data-into]", async (form, event) => {
  event.preventDefault();
  const [state, button] = [stateOf(form), event.submitter];
  if (button?.ariaDisabled === "true") return;
  clearTimeout(state.timer);
  state.stale = false;
  if (button) button.ariaDisabled = "true";
  await send(form, form.getAttribute("action"), { asked: true });
  if (button) button.ariaDisabled = null;
});

on("change", "form[data-into]", (form, event) => {
  if (!event.target.name) return;
  if (form.hasAttribute("data-kept")) keepInAddress(form);
  if (form.matches("[data-auto], [data-on-change]")) {
    const state = stateOf(form);
    clearTimeout(state.timer);
    regionOf(form).ariaBusy = "true";
    state.timer = setTimeout(() => refresh(form), event.target.type === "checkbox" ? PAUSE_MS : 0);
  }
});

// The answer to a question is the value of one of the form's options.
on("click", "[data-answers]", (button) => {
  const [form, name] = [button.closest("form"), button.dataset.answers];
  const controls = [...form.querySelectorAll(`[name="${name}"]`)];
  const control = controls.find((each) => !each.value) ?? element("input", { type: "hidden", name });
  if (!control.isConnected) form.append(control);
  setValue(control, button.value);
  if (!form.matches("[data-auto], [data-on-change]")) form.requestSubmit();
});

// A form's plan tells what an option's default turned out to be.
on("tamiz:filled", "form", (form) => {
  for (const { dataset } of form.querySelectorAll("[data-default-of]")) {
    const blank = form.querySelector(`select[name="${dataset.defaultOf}"] option[value=""]`);
    if (blank) blank.text = `${dataset.default} (default)`;
  }
});

document.querySelectorAll("form[data-auto]").forEach(refresh);
