// Shows the saved still form of a widget whose kernel has gone.

/** @param {{model: {get(field: "image" | "text"): string}, el: HTMLElement}} context */
function render({ model, el }) {
  const text = model.get("text");
  const still = model.get("image")
    ? Object.assign(document.createElement("img"), { src: model.get("image"), alt: text })
    : Object.assign(document.createElement("pre"), { textContent: text });
  still.style.cssText = "display: block; max-width: 100%; margin: 0; opacity: 0.75";
  const hint = Object.assign(document.createElement("div"), { textContent: "Saved earlier. Run the cell to make it live." });
  hint.style.cssText = "font-size: 90%; color: var(--jp-content-font-color2, gray)";
  el.classList.add("gamebook-still");
  el.append(still, hint);
}

export default { render };
