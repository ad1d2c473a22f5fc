// Draws a page's diagrams, and keeps the reader's place.
//
// The browser goes back to that place before Mermaid has loaded, and each diagram then changes the
// page's height. So once they are drawn we go there again, unless the reader has moved meanwhile.

const diagrams = [...document.querySelectorAll(".diagram")];
const sources = diagrams.map((diagram) => diagram.textContent);
const dark = matchMedia("(prefers-color-scheme: dark)");
let drawn = 0;

function loadMermaid() {
  const script = document.createElement("script");
  const { content, dataset: { integrity } } = document.querySelector("meta[name=mermaid]");
  script.src = new URL(content, import.meta.url);
  // Another host can neither change the script nor be told which page is being read.
  if (integrity) Object.assign(script, { integrity, crossOrigin: "anonymous", referrerPolicy: "no-referrer" });
  document.head.append(script);
  return new Promise((onload, onerror) => Object.assign(script, { onload, onerror }));
}

async function draw() {
  mermaid.initialize({
    startOnLoad: false,
    suppressErrorRendering: true,
    theme: dark.matches ? "dark" : "neutral",
    look: "classic",
    sequence: { mirrorActors: false, height: 40 },
    fontFamily: getComputedStyle(document.body).fontFamily,
  });
  for (const [n, diagram] of diagrams.entries()) {
    try {
      diagram.innerHTML = (await mermaid.render(`diagram-${drawn++}`, sources[n])).svg;
      // Below this its text cannot be read, so a narrow screen scrolls it instead.
      const svg = diagram.firstElementChild;
      svg.style.minWidth = `${svg.viewBox.baseVal.width * 0.6}px`;
    } catch (error) {
      console.error(error);
    }
  }
}

async function drawInPlace() {
  const key = () => `place ${location.href}`;
  const returning = performance.getEntriesByType("navigation")[0].type !== "navigate";
  let moved = false;
  let settled = false;
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(type, () => (moved = true), { once: true, passive: true });
  }
  addEventListener("pagehide", () => {
    if (settled || moved) sessionStorage.setItem(key(), scrollY);
  });

  await loadMermaid().then(draw, console.error);
  dark.addEventListener("change", () => window.mermaid && draw());
  settled = true;
  if (moved) return;
  const place = returning ? sessionStorage.getItem(key()) : null;
  if (place === null) document.querySelector(":target")?.scrollIntoView();
  else scrollTo(0, Number(place));
}

if (diagrams.length) drawInPlace();
