// Sorting a table by a heading, and filtering a table or a list by words.
import { on } from "./server.js";

on("click", "[data-sortable] th button", (button) => {
  const heading = button.parentElement;
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("number");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  for (const each of heading.parentElement.children) each.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return (numeric ? cell.dataset.value : cell.textContent) ?? "";
  };
  const order = (a, b) => (numeric ? a - b : a.localeCompare(b, undefined, { numeric: true }));
  const filled = [...body.rows].filter((row) => key(row) !== "");
  filled.sort((a, b) => order(key(a), key(b)) * (descending ? -1 : 1));
  body.prepend(...filled);
});

on("input", "[data-filters]", (input) => {
  const words = input.value.toLowerCase().split(/\s+/);
  const items = [...document.getElementById(input.dataset.filters).children];
  for (const item of items) {
    const parts = item.cells ? item.querySelectorAll("td:not(.number)") : [item];
    const text = [...parts].map((part) => part.textContent.toLowerCase()).join(" ");
    item.hidden = !words.every((word) => text.includes(word));
  }
  const count = document.getElementById(input.dataset.counts);
  if (count) count.textContent = `${items.filter((item) => !item.hidden).length} of ${items.length} rows`;
});
