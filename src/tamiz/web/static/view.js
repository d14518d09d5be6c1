// A canvas that can be moved, zoomed and picked on, by pointer or keyboard. It needs no tiles.
import { ask } from "./server.js";

const CLICK_PX = 5;
const STEP_PX = 40;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
let world;

/** Each coast or border as a path in degrees, with its bounds. */
async function loadWorld() {
  const { data = { coasts: [], borders: [] } } = await ask("/map/world");
  const shape = (points) => {
    const path = new Path2D();
    points.forEach(([x, y]) => path.lineTo(x, y));
    const [first, last] = [points[0][0], points.at(-1)[0]];
    // Antarctica's coast runs once round the Earth, and is closed through the pole.
    if (Math.abs(first - last) > 359) [last, first].forEach((x) => path.lineTo(x, -90));
    return { path, bounds: boundsOf(points) };
  };
  return { coasts: data.coasts.map(shape), borders: data.borders.map(shape) };
}

/** West, south, east and north. */
export function boundsOf(points) {
  const widen = ([w, s, e, n], [x, y]) => [Math.min(w, x), Math.min(s, y), Math.max(e, x), Math.max(n, y)];
  return points.reduce(widen, [Infinity, Infinity, -Infinity, -Infinity]);
}

/** The same longitude, within half a turn of another. */
export function near(longitude, other) {
  return longitude - 360 * Math.round((longitude - other) / 360);
}

export class View {
  /** `layers` draw on a context. `onPick`, which shows a crosshair, or else `onClick` gets a picked point. */
  constructor(figure, { inDegrees = true } = {}) {
    Object.assign(this, { inDegrees, layers: [], about: [], onPick: null, centre: [0, 0], scale: 2, squeeze: 1 });
    this.canvas = figure.querySelector("canvas");
    this.caption = figure.querySelector("figcaption");
    if (inDegrees) (world ??= loadWorld()).then((land) => ((this.land = land), this.redraw()));
    for (const button of figure.querySelectorAll("[data-zoom]")) {
      button.onclick = () => this.zoom(Number(button.dataset.zoom));
    }
    this.listen();
    new ResizeObserver(() => this.fit(this.framed ?? [])).observe(this.canvas);
  }

  /** Set the caption. A `hint` takes its place for as long as there is one. */
  say(...parts) {
    if (parts.length) this.about = parts;
    this.caption.replaceChildren(...(this.hint ? [this.hint] : this.about));
    this.redraw();
  }

  get leastScale() {
    return this.inDegrees ? 0.5 : 1e-9;
  }

  get size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  toScreen([x, y]) {
    const [[width, height], [cx, cy]] = [this.size, this.centre];
    const east = (this.inDegrees ? near(x, cx) : x) - cx;
    return [width / 2 + east * this.scale * this.squeeze, height / 2 - (y - cy) * this.scale];
  }

  toWorld([px, py]) {
    const [[width, height], [cx, cy]] = [this.size, this.centre];
    return [cx + (px - width / 2) / this.scale / this.squeeze, cy - (py - height / 2) / this.scale];
  }

  /** Show all of these points, until the user moves the view. Across the date line they are kept together. */
  fit(points) {
    if (!points.length) return this.redraw();
    this.framed = points;
    if (!this.size.every(Boolean)) return;
    const turned = this.inDegrees ? [0, 180].map((middle) => points.map(([x, y]) => [near(x, middle), y])) : [points];
    const [west, south, east, north] = turned.map(boundsOf).sort((a, b) => a[2] - a[0] - (b[2] - b[0]))[0];
    const [width, height] = this.size;
    this.centre = [(west + east) / 2, (south + north) / 2];
    this.squeeze = this.inDegrees ? Math.max(Math.cos((this.centre[1] * Math.PI) / 180), 0.2) : 1;
    const scale = 0.8 * Math.min(width / ((east - west) * this.squeeze), height / (north - south));
    this.scale = Number.isFinite(scale) ? Math.max(scale, this.leastScale) : 100;
    this.redraw();
  }

  zoom(factor) {
    this.framed = null;
    this.scale = Math.max(this.scale * factor, this.leastScale);
    this.redraw();
  }

  move(dx, dy) {
    this.framed = null;
    const [width, height] = this.size;
    this.centre = this.toWorld([width / 2 - dx, height / 2 - dy]);
    this.redraw();
  }

  pick(point) {
    (this.onPick ?? this.onClick)?.(point);
  }

  listen() {
    const canvas = this.canvas;
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { last: event, moved: 0 };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      this.pointer = this.toWorld([event.offsetX, event.offsetY]);
      if (!drag) return this.onPick && this.redraw();
      const [dx, dy] = [event.clientX - drag.last.clientX, event.clientY - drag.last.clientY];
      drag = { last: event, moved: drag.moved + Math.hypot(dx, dy) };
      if (drag.moved > CLICK_PX) this.move(dx, dy);
    };
    canvas.onpointerup = (event) => {
      if (drag?.moved <= CLICK_PX) this.pick(this.toWorld([event.offsetX, event.offsetY]));
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    // A plain turn of the wheel scrolls the page. A pinch on a touchpad comes with ctrlKey.
    canvas.onwheel = (event) => event.ctrlKey && (event.preventDefault(), this.zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1));
    canvas.onfocus = canvas.onblur = () => this.redraw();
    canvas.onkeydown = (event) => {
      if (event.key in ARROWS) this.move(...ARROWS[event.key].map((sign) => sign * STEP_PX));
      else if ("+=-".includes(event.key)) this.zoom(event.key === "-" ? 0.625 : 1.6);
      else if (event.key === "Enter") this.pick([...this.centre]);
      else return;
      this.pointer = this.centre;
      event.preventDefault();
    };
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const [[width, height], context] = [this.size, this.canvas.getContext("2d")];
      Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      this.canvas.classList.toggle("picking", Boolean(this.onPick));
      context.scale(devicePixelRatio, devicePixelRatio);
      context.fillStyle = this.inDegrees ? "#e9f1f7" : "#fbfcfd";
      context.fillRect(0, 0, width, height);
      context.fillStyle = "#fdfdfb";
      if (this.land) context.fill(this.visible(this.land.coasts), "evenodd");
      this.under?.(context);
      if (this.land) {
        this.stroke(context, this.visible(this.land.borders), "#c3ccd5", 0.7);
        this.stroke(context, this.visible(this.land.coasts), this.under ? "#3e4c59" : "#8793a0", 0.7);
      }
      this.drawGrid(context);
      this.layers.forEach((draw) => draw(context));
      if (this.onPick && this.canvas.matches(":focus-visible")) {
        this.stroke(context, new Path2D(`M${width / 2 - 9} ${height / 2}h18m-9-9v18`), "#1f2933", 1.5);
      }
    });
  }

  stroke(context, path, colour, width) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    context.stroke(path);
  }

  /** One path on the screen, of those shapes in degrees that are in view. */
  visible(shapes) {
    const [[west, north], [east, south]] = [this.toWorld([0, 0]), this.toWorld(this.size)];
    const path = new Path2D();
    for (let turn = 360 * Math.floor(west / 360 - 1); turn < east + 360; turn += 360) {
      const matrix = new DOMMatrix().scale(this.scale * this.squeeze, -this.scale).translate(turn - west, -north);
      for (const { path: part, bounds: [w, s, e, n] } of shapes) {
        if (w + turn < east && e + turn > west && s < north && n > south) path.addPath(part, matrix);
      }
    }
    return path;
  }

  drawGrid(context) {
    const [width, height] = this.size;
    const [[west, north], [east, south]] = [this.toWorld([0, 0]), this.toWorld(this.size)];
    const rough = 60 / this.scale / this.squeeze;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size >= rough);
    const label = (value, sides) => {
      const rounded = Number(value.toPrecision(10));
      return this.inDegrees ? `${Math.abs(rounded)}°${rounded ? sides[+(rounded > 0)] : ""}` : `${rounded}`;
    };
    const path = new Path2D();
    Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: "#52606d" });
    for (let i = Math.ceil(west / step); i * step < east; i++) {
      const x = (i * step - west) * this.scale * this.squeeze;
      path.rect(x, 0, 0, height);
      if (x > 40 && x < width - 40) context.fillText(label(this.inDegrees ? near(i * step, 0) : i * step, "WE"), x + 3, height - 5);
    }
    for (let i = Math.ceil(south / step); i * step < north; i++) {
      if (this.inDegrees && Math.abs(i * step) > 90) continue;
      const y = (north - i * step) * this.scale;
      path.rect(0, y, width, 0);
      if (y > 50) context.fillText(label(i * step, "SN"), 4, y - 3);
    }
    this.stroke(context, path, "#1f293314", 1);
  }
}
