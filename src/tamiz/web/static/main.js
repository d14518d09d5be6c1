// Each module looks for its own data- attributes, so that pages need no script of their own.
import "./fields.js";
import "./forms.js";
import "./live.js";
import "./maps.js";
import "./tables.js";

// The token has become a cookie, and should not stay in view.
const here = new URL(location);
if (here.searchParams.has("token")) {
  here.searchParams.delete("token");
  history.replaceState(null, "", here);
}

// A report takes the page's type and width, and is as tall as its contents.
const IN_PLACE = `
  body { max-width: none; padding: .5rem 1rem 1rem; font-family: ${getComputedStyle(document.body).fontFamily}; }
  body > .kicker, body > h1 { display: none; }`;

function fitFrame(frame) {
  const report = frame.contentDocument;
  if (!report?.body || report.URL === "about:blank" || report.adoptedStyleSheets.length) return;
  const sheet = new frame.contentWindow.CSSStyleSheet();
  sheet.replaceSync(IN_PLACE);
  report.adoptedStyleSheets = [sheet];
  const root = report.documentElement;
  new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 2}px`)).observe(root);
}
for (const frame of document.querySelectorAll("iframe.report")) {
  frame.addEventListener("load", () => fitFrame(frame));
  fitFrame(frame);
}
