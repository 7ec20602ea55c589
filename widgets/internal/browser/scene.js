// Shows a series of scenes in one place. A light one is SVG elements. In a heavy one, long
// runs of shapes go on canvases, and what only SVG can paint lies in layers between them.

/** @import { Form, Scene } from "./form.js" */
import { worldOf } from "./camera.js";
import { canvasPainter } from "./canvas.js";
import { opens, roles, tagOf } from "./form.js";
import { patchChildren } from "./patch.js";
import { canPaint, gradientsOf, within } from "./paint.js";
import { svgPainter } from "./svg.js";

/**
 * A scene is heavy from the first number of shapes until it falls below the second, so that it does not flicker.
 * A canvas costs as much to put on the screen as a short run does as elements.
 */
export const limits = { heavy: 500, light: 400, shortestRun: 100, canvases: 3 };

/** As SVG, a sprite costs as much as this many plain shapes. */
const spriteWeight = 5;

/** @param {Form[]} shapes */
const weightOf = (shapes) => shapes.reduce((sum, form) => sum + (form.role === roles.leaf && tagOf(form).sprite ? spriteWeight : 1), 0);

/**
 * A stretch of a scene. Its shapes start with the groups around it, whose first codes are at `around`.
 * @typedef {{onCanvas: boolean, shapes: Form[], around: number[], start: number, end: number}} Layer
 */

/** Returns the longest runs that a canvas can paint, as the places of their first shapes and past their last. @param {Scene} scene */
function runsOf(scene) {
  const gradients = gradientsOf(scene);
  /** @type {[number, number][]} */
  const runs = [[0, 0]];
  const styles = [within()];
  let refusedAt = Number.POSITIVE_INFINITY; // the depth of a group that needs SVG
  scene.shapes.forEach((form, i) => {
    const style = styles[styles.length - 1];
    const isPainted = styles.length <= refusedAt && (form.role === roles.close || canPaint(form, style, gradients));
    if (opens(form)) {
      if (!isPainted) refusedAt = Math.min(refusedAt, styles.length);
      styles.push(isPainted ? within(style, form) : style);
    } else if (form.role === roles.close) {
      styles.pop();
      if (styles.length === refusedAt) refusedAt = Number.POSITIVE_INFINITY;
    }
    if (isPainted) runs[runs.length - 1][1] = i + 1;
    else runs.push([i + 1, i + 1]);
  });
  const long = runs.filter(([from, to]) => to - from >= limits.shortestRun || weightOf(scene.shapes.slice(from, to)) >= limits.shortestRun);
  return long.sort((a, b) => b[1] - b[0] - (a[1] - a[0])).slice(0, limits.canvases).sort((a, b) => a[0] - b[0]);
}

/**
 * The first layer is always SVG, and gives the picture its size.
 * @param {Scene} scene
 * @param {[number, number][]} runs
 */
function layersOf({ shapes }, runs) {
  /** @type {Layer[]} */
  const layers = [];
  /** @type {{form: Form, at: number}[]} */
  const open = [];
  let from = 0;
  let at = 0;
  for (const [i, to] of [...runs.flat(), shapes.length].entries()) {
    const own = shapes.slice(from, to);
    const layer = { onCanvas: i % 2 === 1, shapes: [...open.map(({ form }) => form), ...own], around: open.map((group) => group.at), start: at, end: at };
    for (const form of own) {
      if (opens(form)) open.push({ form, at });
      else if (form.role === roles.close) open.pop();
      at += form.slots;
    }
    if (i === 0 || own.length > 0) layers.push({ ...layer, end: at });
    from = to;
  }
  return layers;
}

/** @param {Scene} scene @param {Layer} layer @returns {Scene} */
function partOf(scene, { shapes, around, start, end }) {
  const before = around.flatMap((at, i) => [...scene.codes.subarray(at, at + shapes[i].slots)]);
  const codes = new Uint32Array(before.length + end - start);
  codes.set(before);
  codes.set(scene.codes.subarray(start, end), before.length);
  return { ...scene, shapes, codes };
}

/** @param {EventTarget | null} target */
export function labelOf(target) {
  return (target instanceof Element && target.closest(":is(svg, canvas) [data-label]")?.getAttribute("data-label")) || undefined;
}

/**
 * @typedef {object} SceneView
 * @property {(scene: Scene | string) => void} draw takes a scene, or else an SVG document
 * @property {(target: EventTarget | null, event: MouseEvent) => string | undefined} labelAt names the button under a pointer
 * @property {(point: {x: number, y: number}) => {worldX: number, worldY: number} | undefined} worldAt
 */

/**
 * @param {HTMLElement} element which nothing else may put a picture in
 * @param {string} scope goes before each id, so that pictures cannot clash
 * @returns {SceneView}
 */
export function sceneView(element, scope) {
  /** @type {(ReturnType<typeof svgPainter> | ReturnType<typeof canvasPainter>)[]} */
  const painters = [];
  /** @type {Layer[]} */
  let layers = [];
  /** Those that the layers were made for. @type {Form[] | undefined} */
  let shapes;
  /** @type {Scene | undefined} */
  let shown;

  /** @param {Scene} scene */
  function layOut(scene) {
    shapes = scene.shapes;
    const isHeavy = shapes.length >= limits.heavy || weightOf(shapes) >= (layers.length > 1 ? limits.light : limits.heavy);
    layers = layersOf(scene, isHeavy ? runsOf(scene) : []);
    layers.forEach(({ onCanvas }, i) => {
      if (painters[i] && "hit" in painters[i] === onCanvas) return;
      painters[i]?.element.remove();
      painters[i] = onCanvas ? canvasPainter() : svgPainter(scope);
      if (i === 0) element.prepend(painters[i].element);
      else painters[i - 1].element.after(painters[i].element);
    });
    for (const spare of painters.splice(layers.length)) spare.element.remove();
    element.toggleAttribute("data-layered", layers.length > 1);
  }

  /** @param {number | string} width @param {number | string} height */
  function setSize(width, height) {
    element.style.setProperty("--width", String(width));
    element.style.setProperty("--height", String(height));
  }

  /** @param {string} source */
  function drawDocument(source) {
    const parsed = new DOMParser().parseFromString(source, "image/svg+xml");
    const error = parsed.querySelector("parsererror");
    if (error) element.textContent = `The picture is malformed. ${error.textContent}`;
    else patchChildren(element, parsed, scope);
    const [, , width = 0, height = 0] = element.firstElementChild?.getAttribute("viewBox")?.split(" ") ?? [];
    setSize(width, height);
  }

  /** @param {Scene} scene */
  function drawScene(scene) {
    const focused = element.contains(document.activeElement) && labelOf(document.activeElement);
    shown = scene;
    setSize(scene.width, scene.height);
    if (scene.shapes !== shapes) layOut(scene);
    for (const [i, layer] of layers.entries()) painters[i].paint(layers.length > 1 ? partOf(scene, layer) : scene);
    // A button keeps the focus, whichever element it now has.
    if (focused && labelOf(document.activeElement) !== focused) {
      /** @type {HTMLElement | null} */ (element.querySelector(`[data-label="${CSS.escape(focused)}"]`))?.focus({ preventScroll: true });
    }
  }

  /** A canvas lets pointers through, so the target may lie below a shape on one. @type {SceneView["labelAt"]} */
  function labelAt(target, event) {
    for (const painter of [...painters].reverse()) {
      if (target instanceof Node && painter.element.contains(target)) break;
      const hit = "hit" in painter && painter.hit(event);
      if (hit) return hit.label;
    }
    return labelOf(target);
  }

  element.addEventListener("pointermove", (event) => {
    const hasButtons = event.pointerType === "mouse" && element.dataset.surface && element.querySelector("canvas [data-label]");
    element.style.cursor = hasButtons && labelAt(event.target, event) ? "pointer" : "";
  });
  return { draw: (scene) => (typeof scene === "string" ? drawDocument(scene) : drawScene(scene)), labelAt, worldAt: (point) => shown && worldOf(shown, point) };
}
