// What single controls do.
import { clearProblems, markField } from "./problems.js";
import { ask, on, setValue } from "./server.js";

function sayWhatIsTicked(list) {
  const inputs = [...list.querySelectorAll(":checked, input[type=text]")];
  const names = inputs.map((input) => input.value).filter(Boolean);
  list.querySelector("[data-ticked]").textContent = names.join(", ") || list.dataset.none;
}
document.querySelectorAll(".checklist").forEach(sayWhatIsTicked);
on("change", ".checklist", sayWhatIsTicked);

function allowButtons(form) {
  const ticks = form.querySelectorAll(":checked").length;
  for (const button of form.querySelectorAll("[data-least-ticks]")) {
    button.disabled = ticks < button.dataset.leastTicks;
  }
}
addEventListener("pageshow", () => document.querySelectorAll("[data-needs-ticks]").forEach(allowButtons));
on("change", "[data-needs-ticks]", allowButtons);

on("click", "[data-adds-value]", (button) => {
  const field = button.closest(".field");
  const list = field.querySelector(".repeated");
  const copy = list.firstElementChild.cloneNode(true);
  copy.removeAttribute("id");
  Object.assign(copy, { value: "", ariaLabel: `${field.dataset.label} ${list.children.length + 1}` });
  if (copy.options) copy.options[0].text = "None";
  else copy.placeholder = "";
  list.append(copy);
  copy.focus();
});

on("click", "[data-adds-row]", (button) => {
  const list = document.getElementById(button.dataset.addsRow);
  const copy = list.lastElementChild.cloneNode(true);
  copy.querySelectorAll("input, textarea").forEach((control) => (control.value = ""));
  list.append(copy);
  copy.querySelector("input").focus();
});

on("change", "[data-fills-field]", async (input) => {
  if (!input.files.length) return;
  const [field, body] = [input.closest(".field"), new FormData()];
  body.append("upload", input.files[0]);
  input.parentElement.ariaDisabled = "true";
  const { ok, data, part } = await ask("/upload/field", body);
  input.parentElement.ariaDisabled = null;
  input.value = "";
  clearProblems(input.form);
  if (ok) setValue(field.querySelector(".repeated").lastElementChild, data.name);
  else markField(field, part.querySelector(".problem"));
});

on("click", "[data-sets]", (button) => {
  setValue(button.form.querySelector(`[name="${button.dataset.sets}"]`), button.value);
});

on("change", "[data-goes-by]", (select) => {
  const address = new URL(location);
  address.searchParams.set(select.dataset.goesBy, select.value);
  location.assign(address);
});

on("click", "[data-copies]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copies);
  button.firstChild.data = "Copied";
  setTimeout(() => (button.firstChild.data = "Copy"), 1500);
});

// Enter in a search box would otherwise start the study.
on("keydown", "input[type=search]", (_, event) => event.key === "Enter" && event.preventDefault());

for (const type of ["dragenter", "dragleave", "drop"]) {
  on(type, ".drop", (zone) => zone.classList.toggle("over", type === "dragenter"));
}
// So that choosing the same file again counts as a change.
on("click", ".drop input", (input) => (input.value = ""));
