// Shows the saved still form of a widget whose kernel has gone.

import { patchChildren } from "../../../widgets/internal/browser/patch.js";

const svgURL = "data:image/svg+xml;base64,";

/**
 * Gives a scene that was saved without a size the one that it has in a frame.
 * @param {HTMLImageElement} image
 */
function fitScene(image) {
  const svg = atob(image.src.slice(svgURL.length));
  const [, width, height] = svg.match(/viewBox="0 0 ([\d.]+) ([\d.]+)"/) ?? [];
  if (width) image.style.cssText = `display: block; border-radius: 4px; width: min(max(${width} * 2px, 400px), ${width} / ${height} * 80vh)`;
}

/** @param {{model: {get(field: "html"): string}, el: HTMLElement}} context */
function render({ model, el }) {
  const still = document.createElement("div");
  still.style.cssText = "color: var(--jp-content-font-color1); contain: paint; font-size: var(--jp-content-font-size1); opacity: 0.75; padding: 4px";
  // Anybody may have written the file, so its markup gets in by the rules for a live frame.
  patchChildren(still, new DOMParser().parseFromString(model.get("html"), "text/html").body, "gamebook-still-");
  for (const image of still.querySelectorAll("img")) {
    if (image.src.startsWith(svgURL) && image.matches('[alt="Scene"]:not([width]), [alt^="[scene "]')) fitScene(image);
    image.style.maxWidth = "100%";
  }
  for (const cell of still.querySelectorAll("table td, table th")) cell.setAttribute("style", "padding: 2px 10px");

  const hint = Object.assign(document.createElement("div"), { textContent: "Saved earlier. To make it live, run the cells up to here. " });
  // Our extension shows the button, and works it.
  hint.append(Object.assign(document.createElement("button"), { type: "button", hidden: true, textContent: "Run them" }));
  hint.className = "gamebook-still-hint";
  hint.style.cssText = "font-size: 90%; color: var(--jp-content-font-color2, gray)";
  el.classList.add("gamebook-still");
  el.append(still, hint);
}

export default { render };
