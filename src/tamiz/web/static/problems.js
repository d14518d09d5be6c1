// Putting the server's message beside the field that it is about.
import { element } from "./server.js";

const CONTROLS = "summary, select, textarea, input:not([type=file])";

/** The field that the message names first or, failing that, whose value it quotes. */
function fieldFor(form, message) {
  const fields = [...form.querySelectorAll("[data-named]")];
  const place = (field) => {
    const name = field.dataset.named.replace(/[^\w]/g, "\\$&");
    return message.search(new RegExp(`${name}(?![\\w-])`));
  };
  const quoted = (field) =>
    [...field.querySelectorAll(CONTROLS)].some(({ value }) => value && (message.includes(`'${value}'`) || message.startsWith(`${value}:`)));
  const named = fields.filter((field) => place(field) >= 0).sort((a, b) => place(a) - place(b));
  return named[0] ?? fields.find(quoted);
}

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
  region.replaceChildren(part);
  if (!field) {
    if (asked) region.scrollIntoView({ block: "nearest" });
    return region.querySelector("#question")?.focus();
  }
  const control = markField(field, problem.cloneNode(true));
  if (!form.hasAttribute("data-whole-messages")) {
    const link = element("button", { type: "button", className: "link", onclick: () => control.focus() }, field.dataset.label);
    problem.role = null;
    problem.replaceChildren("See the message at ", link, ".");
  }
  if (asked) control.focus();
}
