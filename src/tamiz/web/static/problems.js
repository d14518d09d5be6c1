// Putting the server's message beside the field that it is about.
import { element, fill, on } from "./server.js";

const CONTROLS = "summary, select, textarea, input:not([type=file])";

/** Of the fields that are filled in, the one that the message names first, or else quotes. */
function fieldFor(form, message) {
  const values = (field) => [...field.querySelectorAll("select, input:is([type=text], [type=number], :checked)")].map(({ value }) => value).filter(Boolean);
  const fields = [...form.querySelectorAll("[data-named]")].filter((field) => values(field).length);
  const place = (field) => message.search(new RegExp(`${field.dataset.named.replace(/\W/g, "\\$&")}(?![\\w-])`));
  const quoted = (field) => values(field).some((value) => message.includes(`'${value}'`) || message.startsWith(`${value}:`));
  const named = fields.filter((field) => place(field) >= 0).sort((a, b) => place(a) - place(b));
  return named[0] ?? fields.find(quoted);
}

function reveal(control) {
  control.closest("details.panel")?.setAttribute("open", "");
  control.focus();
}

function linkTo(field, words) {
  const onclick = () => reveal(field.querySelector(CONTROLS));
  return element("button", { type: "button", className: "link", title: field.dataset.label, onclick }, words);
}

/** A flag that a note mentions leads to its field. */
export function linkFlags(form, region) {
  const fields = new Map([...form.querySelectorAll("[data-named]")].map((field) => [field.dataset.named, field]));
  for (const code of region.querySelectorAll("code")) {
    const field = fields.get(code.textContent);
    if (field) code.replaceWith(linkTo(field, code.cloneNode(true)));
  }
}

on("click", "[data-shows]", (button) => reveal(document.getElementById(button.dataset.shows)));

export function markField(field, problem) {
  const control = field.querySelector(CONTROLS);
  problem.id = "field-problem";
  field.append(problem);
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", problem.id);
  field.closest("details.panel")?.setAttribute("open", "");
  return control;
}

export function clearProblems(form) {
  form.querySelectorAll(".field > .problem").forEach((problem) => problem.remove());
  form.querySelectorAll("[aria-invalid]").forEach((control) => (control.ariaInvalid = null));
}

/** `asked` says whether the user pressed a button, and so expects to be taken to the problem. */
export function showProblem(form, region, part, { asked }) {
  const problem = part.querySelector(".problem");
  const field = problem && fieldFor(form, problem.textContent);
  fill(region, part);
  if (!field) {
    linkFlags(form, region);
    if (asked) region.scrollIntoView({ block: "nearest" });
    return region.querySelector("#question")?.focus();
  }
  const control = markField(field, problem.cloneNode(true));
  problem.role = null;
  problem.replaceChildren("See the message at ", linkTo(field, field.dataset.label), ".");
  if (asked) control.focus();
}
