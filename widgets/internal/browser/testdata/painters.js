// Run within the stand-in notebook, to show one scene by both painters, one above the other.

const { follow, messageOf } = await import("/js/difference.js");
const { limits, sceneView } = await import("/js/scene.js");

const holder = document.querySelector(".gamebook-frame");
const sides = ["svg", "canvas"].map((name) => {
  const element = holder.appendChild(Object.assign(document.createElement("div"), { id: name }));
  element.dataset.kind = "svg";
  return { element, view: sceneView(element, `${name}-`) };
});

const receive = follow((_, picture) => {
  const { scene } = messageOf(picture).parts[0];
  Object.assign(limits, { heavy: Infinity, light: Infinity });
  sides[0].view.draw(scene);
  Object.assign(limits, { heavy: 0, light: 0, shortestRun: 1, canvases: 8 });
  sides[1].view.draw(scene);
});

/** Shows a message's scene, and returns how many canvases that takes. */
window.showBoth = async (base64) => {
  receive(Uint8Array.fromBase64(base64));
  await Promise.all([...holder.querySelectorAll("image")].map((image) => image.decode()));
  for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
  return holder.querySelectorAll("canvas").length;
};

/** Clicks on a grid of points. Returns how many hit a button, and those where SVG has no such label within a pixel. */
window.compareClicks = (step) => {
  const boxes = sides.map(({ element }) => element.firstElementChild.getBoundingClientRect());
  const labelAt = (side, x, y) => {
    const [clientX, clientY] = [boxes[side].left + x, boxes[side].top + y];
    return sides[side].view.labelAt(document.elementFromPoint(clientX, clientY), { clientX, clientY });
  };
  const result = { buttons: 0, unlike: [] };
  for (let y = step / 2; y < boxes[0].height; y += step) {
    for (let x = step / 2; x < boxes[0].width; x += step) {
      const label = labelAt(1, x, y);
      if (label) result.buttons++;
      if ([0, -1, 1].some((dx) => [0, -1, 1].some((dy) => labelAt(0, x + dx, y + dy) === label))) continue;
      result.unlike.push(`${x}, ${y}: ${label} for ${labelAt(0, x, y)}, ${document.elementFromPoint(boxes[0].left + x, boxes[0].top + y).cloneNode().outerHTML}`);
    }
  }
  return result;
};
