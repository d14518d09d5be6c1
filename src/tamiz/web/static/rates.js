// A forecast's expected numbers, as colours under a map's coasts.
import { element } from "./server.js";

// From pale yellow to dark red, as in the bulletin. The key in pages.css has the same stops.
const STOPS = [[255, 255, 204], [254, 217, 118], [253, 141, 60], [227, 26, 28], [128, 0, 38]];

function colour(level) {
  const place = (level / 100) * (STOPS.length - 1);
  const [from, to] = [STOPS[Math.floor(place)], STOPS[Math.ceil(place)]];
  return [...from.map((value, i) => value + (to[i] - value) * (place % 1)), 235];
}

function painted({ levels, ...picture }) {
  const [width, height] = [levels[0].length, levels.length];
  const pixels = Uint8ClampedArray.from(levels.flat().flatMap((level) => (level < 0 ? [0, 0, 0, 0] : colour(level))));
  const image = element("canvas", { width, height });
  image.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  const { west, south, step } = picture;
  return { ...picture, image, east: west + width * step, north: south + height * step };
}

/** Draw whichever forecast the map's form shows, and the catalog's events when it shows none. */
export function followForecast(figure, view) {
  const [form, aboutEvents] = [figure.closest("form"), view.caption.textContent];
  let [pictures, framed] = [[], ""];

  function under(context) {
    context.imageSmoothingEnabled = false;
    for (const { image, west, east, north, south } of pictures) {
      const [x, y] = view.toScreen([(west + east) / 2, north]);
      const width = (east - west) * view.scale * view.squeeze;
      context.drawImage(image, x - width / 2, y, width, (north - south) * view.scale);
    }
  }

  function follow() {
    const rates = JSON.parse(form.querySelector("[data-rates]")?.dataset.rates ?? "null");
    pictures = rates?.pictures.map(painted) ?? [];
    view.under = rates && under;
    if (!rates) return view.say(aboutEvents);
    const key = element("span", { className: "key" }, rates.ends[0], element("i"), rates.ends[1]);
    view.say(key, rates.caption, pictures.some((each) => each.mainshock) ? " The ring marks the mainshock." : "");
    const corners = pictures.flatMap(({ west, south, east, north }) => [[west, south], [(west + east) / 2, south], [east, north]]);
    if (String(corners) !== framed && !view.onPick) view.fit(corners);
    framed = String(corners);
  }

  view.layers.push((context) => {
    for (const { mainshock } of pictures.filter((each) => each.mainshock)) {
      const ring = new Path2D();
      ring.arc(...view.toScreen(mainshock), 6, 0, 2 * Math.PI);
      view.stroke(context, ring, "#fff", 4);
      view.stroke(context, ring, "#1f2933", 1.75);
    }
  });
  new MutationObserver(follow).observe(form.querySelector(".result"), { childList: true });
  follow();
}
