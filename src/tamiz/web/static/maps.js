// The maps: a catalog's events, a place to pick, and (in zones.js) a zone to draw.
import { followForecast } from "./rates.js";
import { ask, on, setValue } from "./server.js";
import { View, near } from "./view.js";
import { offerZones } from "./zones.js";

function dot(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

async function showCatalog(figure) {
  const view = new View(figure);
  const { ok, data, part } = await ask(figure.dataset.events);
  if (!ok) {
    view.say(part.textContent);
    return view;
  }
  const [least, greatest] = [data.points[0]?.[2], data.points.at(-1)?.[2]];
  view.layers.push((context) => {
    if (view.under && !view.onPick) return;
    for (const point of data.points) {
      const size = (point[2] - least) / (greatest - least || 1);
      context.fillStyle = size > 0.6 ? "#d55e00a0" : "#0072b245";
      dot(context, view.toScreen(point), 1.5 + 7 * size ** 2);
    }
  });
  const [shown, total] = [data.points.length, data.total].map((count) => count.toLocaleString("en"));
  const which = shown === total ? `All ${total} events` : `The largest ${shown} of ${total} events`;
  view.say(`${which}, from M${least?.toFixed(1)} to M${greatest?.toFixed(1)}. The largest are orange.`);
  view.fit(data.points);
  return view;
}

function pickPlace(figure) {
  const { east, north, in_degrees: inDegrees, points } = JSON.parse(figure.dataset.places);
  const view = new View(figure, { inDegrees });
  const boxes = [...document.querySelectorAll("[data-column]")];
  const inputs = [east, north].map((name) => boxes.find((box) => box.dataset.column === name));
  const whole = points.flat().every(Number.isInteger);
  const middle = points.some(([x]) => x > 180) ? 180 : 0;
  view.layers.push((context) => {
    context.fillStyle = points.length > 300 ? "#0072b240" : "#0072b280";
    points.forEach((point) => dot(context, view.toScreen(point), points.length > 300 ? 2 : 3.5));
    if (inputs.some((input) => input.value === "")) return;
    const chosen = view.toScreen(inputs.map((input) => Number(input.value)));
    for (const [colour, radius] of [["#fff", 9], ["#d55e00", 7]]) {
      context.fillStyle = colour;
      dot(context, chosen, radius);
    }
  });
  view.onPick = ([x, y]) => {
    // No more decimals than a pixel can tell.
    const decimals = whole ? 0 : Math.max(0, Math.ceil(Math.log10(view.scale)));
    [inDegrees ? near(x, middle) : x, y].forEach((value, i) => setValue(inputs[i], value.toFixed(decimals)));
  };
  inputs.forEach((input) => input.addEventListener("change", () => view.redraw()));
  view.say(`Click to set ${east} (across) and ${north} (up). The blue dots are training rows.`);
  view.fit(points);
}

const KINDS = {
  catalog: showCatalog,
  places: pickPlace,
  async zones(figure) {
    const view = await showCatalog(figure);
    offerZones(figure, view);
    if (figure.closest(".forecast")) followForecast(figure, view);
  },
};

function startMaps(root) {
  root.querySelectorAll("[data-map]").forEach((figure) => KINDS[figure.dataset.map](figure));
}
startMaps(document);
on("tamiz:filled", ".result", startMaps);
