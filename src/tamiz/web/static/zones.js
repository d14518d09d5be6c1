// Showing the zones of a form on its map, and drawing one there into the form's zone field.
import { ask, setValue } from "./server.js";
import { near } from "./view.js";

const EARTH_RADIUS_KM = 6371;
const CLOSING_PX = 10;
const PIN_PX = [60, 13];
const HINTS = {
  circle: "Click the circle's centre, then a point on its edge.",
  polygon: "Click each corner, then the first again or Finish.",
};

function distanceKm(a, b) {
  const [x1, y1, x2, y2] = [...a, ...b].map((degrees) => (degrees * Math.PI) / 180);
  const cosine = Math.sin(y1) * Math.sin(y2) + Math.cos(y1) * Math.cos(y2) * Math.cos(x2 - x1);
  return EARTH_RADIUS_KM * Math.acos(Math.min(cosine, 1));
}

/** A line on the screen. Its later points follow from the first, so that it is never split. */
function lineOf(view, points) {
  const [[x0, y0], [px, py]] = [points[0], view.toScreen(points[0])];
  const path = new Path2D();
  points.forEach(([x, y]) => path.lineTo(px + (x - x0) * view.scale * view.squeeze, py - (y - y0) * view.scale));
  return path;
}

export function offerZones(figure, view) {
  const form = figure.closest("form");
  const inputs = () => [...form.querySelectorAll("[name=zone]")];
  const tools = [...figure.querySelectorAll("[data-draws]")];
  const finishing = figure.querySelector("[data-finishes]");
  let [rings, corners, shape] = [[], [], null];

  async function showZones({ fit }) {
    const { data = [] } = await ask(`/map/zones?${new URLSearchParams(inputs().map(({ value }) => ["zone", value]))}`);
    rings = data;
    if (fit) view.fit(rings.flat());
    view.redraw();
  }

  function choose(next) {
    [shape, corners, finishing.hidden] = [next, [], true];
    tools.forEach((tool) => (tool.ariaPressed = String(tool.dataset.draws === shape)));
    Object.assign(view, { hint: HINTS[shape], onPick: shape && pick });
    view.say();
  }

  function pick([x, y]) {
    const point = [x, Math.max(-90, Math.min(90, y))];
    const [first, here] = [corners[0] ?? point, point].map((each) => view.toScreen(each));
    if (corners.length > 2 && Math.hypot(first[0] - here[0], first[1] - here[1]) < CLOSING_PX) return finish();
    corners.push(point);
    finishing.hidden = corners.length < 3;
    if (shape === "circle" && corners.length === 2) return finish();
    view.redraw();
  }

  async function finish() {
    const [drawn, points] = [shape, corners.map(([x, y]) => [near(x, 0), y].map((n) => Number(n.toFixed(view.scale > 200 ? 3 : 2))))];
    let zone = `${points[0][1]},${points[0][0]},${Math.max(1, Math.round(distanceKm(points[0], points[1])))}`;
    choose(null);
    if (drawn === "polygon") {
      const body = new FormData();
      body.append("polygon", JSON.stringify({ type: "Polygon", coordinates: [[...points, points[0]]] }));
      const { ok, data, part } = await ask("/map/drawing", body);
      if (!ok) return view.say(part.textContent);
      zone = data.name;
    }
    setValue(inputs().at(-1), zone);
  }

  /** The named zones, less any whose label would cover another's. */
  function pins() {
    const shown = [];
    for (const [name, ...point] of JSON.parse(figure.dataset.namedZones)) {
      const [x, y] = view.toScreen(point);
      if (!shown.some((pin) => Math.abs(pin.x - x) < PIN_PX[0] && Math.abs(pin.y - y) < PIN_PX[1])) shown.push({ name, x, y });
    }
    return shown;
  }

  view.onClick = (point) => {
    const [px, py] = view.toScreen(point);
    const pin = pins().find(({ x, y }) => px > x - CLOSING_PX && px < x + PIN_PX[0] && Math.abs(py - y) < CLOSING_PX);
    if (pin) setValue(inputs().at(-1), pin.name);
  };
  view.layers.push((context) => {
    Object.assign(context, { font: `600 11px ${getComputedStyle(figure).fontFamily}`, fillStyle: "#1f2933" });
    for (const { name, x, y } of shape ? [] : pins()) {
      view.stroke(context, new Path2D(`M${x - 3} ${y - 3}h6v6h-6z`), "#fff", 3);
      context.fillRect(x - 3, y - 3, 6, 6);
      context.strokeText(name, x + 7, y + 4);
      context.fillText(name, x + 7, y + 4);
    }
  });
  view.layers.push((context) => {
    for (const ring of shape ? [] : rings) view.stroke(context, lineOf(view, ring), "#1f2933", 1.75);
    if (!corners.length) return;
    const [start, end] = [corners[0], view.pointer ?? corners[0]].map((point) => view.toScreen(point));
    const path = shape === "circle" ? new Path2D() : lineOf(view, [...corners, view.pointer ?? corners[0]]);
    if (shape === "circle") path.arc(...start, Math.hypot(end[0] - start[0], end[1] - start[1]), 0, 2 * Math.PI);
    path.rect(start[0] - 3, start[1] - 3, 6, 6);
    view.stroke(context, path, "#1f2933", 1.75);
  });
  for (const tool of tools) {
    tool.onclick = () => {
      choose(shape === tool.dataset.draws ? null : tool.dataset.draws);
      view.canvas.focus();
    };
  }
  finishing.onclick = finish;
  figure.addEventListener("keydown", (event) => event.key === "Escape" && shape && choose(null));
  form.addEventListener("change", (event) => event.target.name === "zone" && showZones({ fit: event.isTrusted }));
  showZones({ fit: true });
}
