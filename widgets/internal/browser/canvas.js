// Paints scenes on a canvas, to look and be clicked as SVG elements would. paint.js says which shapes it takes.

/** @import { Scene, Tag } from "./form.js" */
import { numberOf, roles, tagOf } from "./form.js";
import { createGradient, gradientsOf } from "./paint.js";
import { paintSprite, plainMatrix, sheetsOf, spriteBox } from "./sprite.js";

/** What the groups around a shape have set. @typedef {{fill: string, stroke: string, width: number, label?: string, isHidden: boolean, matrix?: import("./sprite.js").Matrix}} Group */

/** The size at which letters are measured and drawn, before they are scaled. */
const fontSize = 100;
const maxImages = 256;

/** @type {WeakMap<Tag, Path2D>} */
const paths = new WeakMap();

/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

/** @param {string} url */
function imageAt(url) {
  if (!images.has(url) && images.size >= maxImages) images.clear();
  const image = images.get(url) ?? Object.assign(new Image(), { src: url });
  images.set(url, image);
  return image;
}

/** @returns {{element: HTMLCanvasElement, paint: (scene: Scene) => void, hit: (event: MouseEvent) => {label?: string} | undefined}} */
export function canvasPainter() {
  const canvas = document.createElement("canvas");
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {Scene} */
  let scene;
  let numbers = new Float64Array();
  /** The size of the canvas in the screen's pixels. @type {{width: number, height: number} | undefined} */
  let size;
  let color = "";
  /** Setting a colour is slow, even the same one. */
  let lastFill = "";
  /** The path of the shape in hand, unless that is the context's own. @type {Path2D | undefined} */
  let path;

  /**
   * Calls visit for each shape that shows, with the context in its place.
   * @param {(tag: Tag, at: number, slots: number, group: Group) => void} visit
   */
  function walk(visit) {
    const device = matchMedia("(pointer: coarse)").matches ? "touch" : "desktop";
    /** @type {Group[]} */
    const outer = [];
    /** @type {Group} */
    let group = { fill: "currentColor", stroke: "none", width: 1, label: undefined, isHidden: false };
    let at = 0;
    context.save();
    context.scale(canvas.width / scene.width, canvas.height / scene.height);
    context.miterLimit = 4;
    lastFill = "";
    for (const form of scene.shapes) {
      if (form.role === roles.leaf) {
        if (!group.isHidden) visit(tagOf(form), at, form.slots, group);
      } else if (form.role === roles.close) {
        context.restore();
        group = outer.pop() ?? group;
        lastFill = "";
      } else {
        const { values, first } = tagOf(form);
        context.save();
        if (values.transform?.startsWith("translate")) context.translate(numbers[at + first.transform], numbers[at + first.transform + 1]);
        else if (values.transform?.startsWith("rotate")) context.rotate((numbers[at] * Math.PI) / 180);
        else if (values.transform) context.scale(numbers[at], numbers[at + 1]);
        outer.push(group);
        group = {
          fill: values.fill ?? group.fill,
          stroke: values.stroke ?? group.stroke,
          width: values["stroke-width"] ? numbers[at + first["stroke-width"]] : group.width,
          label: values["data-label"] ?? group.label,
          isHidden: group.isHidden || (values["data-device"] ?? device) !== device,
        };
      }
      at += form.slots;
    }
    for (let depth = outer.length; depth >= 0; depth--) context.restore();
  }

  /** Returns the points of a polygon as x, y, x, y... @param {Tag} tag @param {number} at */
  const pointsOf = ({ values }, at) => numbers.subarray(at, at + (values.points ? (values.points.length + 1) / 2 : 0));

  /** Returns x, y, width and height of what is no line or path. @param {Tag} tag @param {number} at */
  function boxOf(tag, at) {
    if (tag.sprite) return spriteBox(tag, numbers, at);
    const [x, y, a, b] = numbers.subarray(at, at + 4);
    const { name, values } = tag;
    if (name === "circle") return [x - a, y - a, 2 * a, 2 * a];
    if (name === "polygon") {
      const [xs, ys] = [0, 1].map((axis) => pointsOf(tag, at).filter((_, i) => i % 2 === axis).sort());
      return [xs[0], ys[0], xs[xs.length - 1] - xs[0], ys[ys.length - 1] - ys[0]];
    }
    if (name === "text") {
      const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = measure(tag);
      const [w, h] = [(width * a) / fontSize, ((fontBoundingBoxAscent + fontBoundingBoxDescent) * a) / fontSize];
      return [x - w * ({ start: 0, end: 1 }[values["text-anchor"] ?? ""] ?? 0.5), y - h / 2, w, h];
    }
    if (values.width) return [x, y, a, b];
    const image = imageAt(values.href ?? "");
    return [x, y, image.naturalWidth, image.naturalHeight];
  }

  /** Also leaves the context with the text's font. @param {Tag} tag */
  function measure({ values, text }) {
    for (const family of ["system-ui,sans-serif", values["font-family"]]) {
      if (family) context.font = `${values["font-weight"] ?? ""} ${fontSize}px ${family}`; // which ignores a malformed one
    }
    return context.measureText(text);
  }

  /** Makes the outline of a shape the path in hand, and reports whether it has one. @param {Tag} tag @param {number} at */
  function trace(tag, at) {
    const n = numbers;
    path = undefined;
    context.beginPath();
    switch (tag.name) {
      case "circle":
        context.arc(n[at], n[at + 1], n[at + 2], 0, 2 * Math.PI);
        return n[at + 2] > 0;
      case "rect":
        if (tag.values.rx) context.roundRect(n[at], n[at + 1], n[at + 2], n[at + 3], n[at + 4]);
        else context.rect(n[at], n[at + 1], n[at + 2], n[at + 3]);
        return n[at + 2] > 0 && n[at + 3] > 0;
      case "line":
        context.moveTo(n[at], n[at + 1]);
        context.lineTo(n[at + 2], n[at + 3]);
        return true;
      case "polygon": {
        const points = pointsOf(tag, at);
        for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
        context.closePath();
        return true;
      }
      case "path":
        path = paths.get(tag) ?? new Path2D(tag.values.d);
        paths.set(tag, path);
        return true;
      default: {
        const [x, y, width, height] = boxOf(tag, at);
        context.rect(x, y, width, height);
        return true;
      }
    }
  }

  /**
   * Sets the context up for the outline of a shape, and reports whether it has one.
   * @param {Tag} tag
   * @param {number} at
   * @param {Group} group
   */
  function setStroke({ values, first }, at, group) {
    const stroke = values.stroke ?? group.stroke;
    if (stroke === "none") return false;
    context.strokeStyle = stroke === "currentColor" ? color : stroke;
    context.lineWidth = values["stroke-width"] ? numbers[at + first["stroke-width"]] : group.width;
    context.lineCap = values["stroke-linecap"] ? "round" : "butt";
    context.lineJoin = values["stroke-linejoin"] ? "round" : "miter";
    context.setLineDash(values["stroke-dasharray"] ? [numbers[at + first["stroke-dasharray"]]] : []);
    return true;
  }

  /** @param {Tag} tag @param {number} at @param {boolean} isFilled @param {boolean} isStroked */
  function paintText(tag, at, isFilled, isStroked) {
    const [x, y] = boxOf(tag, at);
    const scale = numbers[at + 2] / fontSize;
    const baseline = context.measureText("").fontBoundingBoxAscent;
    context.save();
    context.transform(scale, 0, 0, scale, x, y);
    context.lineWidth /= scale;
    if (isStroked) context.strokeText(tag.text, 0, baseline);
    if (isFilled) context.fillText(tag.text, 0, baseline);
    context.restore();
  }

  /** @param {Tag} tag @param {number} at */
  function paintImage(tag, at) {
    const image = imageAt(tag.values.href ?? "");
    if (!image.complete) image.addEventListener("load", repaint, { once: true });
    if (!image.complete || !image.naturalWidth) return;
    const [x, y, width, height] = boxOf(tag, at);
    const scale = Math.min(width / image.naturalWidth, height / image.naturalHeight);
    const [w, h] = [image.naturalWidth * scale, image.naturalHeight * scale];
    context.imageSmoothingEnabled = true;
    context.drawImage(image, x + (width - w) / 2, y + (height - h) / 2, w, h);
    context.imageSmoothingEnabled = false;
  }

  /** The last version of each sheet that has loaded, by its id. It stands in while the next one loads. @type {Map<string, HTMLImageElement>} */
  let sheets = new Map();

  function loadSheets() {
    const old = sheets;
    sheets = new Map();
    for (const [id, url] of sheetsOf(scene)) {
      const image = imageAt(url);
      if (!image.complete) image.addEventListener("load", repaint, { once: true });
      const ready = image.complete ? image : old.get(id);
      if (ready?.naturalWidth) sheets.set(id, ready);
    }
  }

  /** @param {Tag} tag @param {number} at @param {number} slots @param {Group} group */
  function paintFromSheet({ sprite, values }, at, slots, group) {
    const sheet = sprite && sheets.get(sprite.sheet);
    if (!sheet) return;
    group.matrix ??= plainMatrix(context.getTransform());
    if (values.opacity) context.globalAlpha = numbers[at + 4];
    paintSprite(context, group.matrix, sheet, sprite, numbers, at, at + slots);
    if (values.opacity) context.globalAlpha = 1;
  }

  /** @type {Map<string, CanvasGradient>} */
  const gradients = new Map();

  /** @param {string} fill @param {number[]} box */
  function fillWithGradient(fill, [x, y, width, height]) {
    context.save();
    const gradient = gradients.get(fill) ?? createGradient(context, gradientsOf(scene).get(fill) ?? []);
    gradients.set(fill, gradient);
    context.transform(width, 0, 0, height, x, y);
    context.fillStyle = gradient;
    context.fill();
    context.restore();
  }

  /** @param {Tag} tag @param {number} at @param {number} slots @param {Group} group */
  function paintShape(tag, at, slots, group) {
    const { name, values } = tag;
    const fill = name === "line" ? "none" : (values.fill ?? group.fill);
    const isGradient = fill.startsWith("url");
    if (fill !== lastFill && fill !== "none" && !isGradient) {
      context.fillStyle = fill === "currentColor" ? color : fill;
      lastFill = fill;
    }
    if (values.opacity) context.globalAlpha = numbers[at + slots - 1];
    const isStroked = setStroke(tag, at, group);
    if (name === "text") {
      paintText(tag, at, fill !== "none", isStroked);
    } else if (name === "image") {
      paintImage(tag, at);
    } else if (trace(tag, at)) {
      if (isGradient) fillWithGradient(fill, boxOf(tag, at));
      else if (fill !== "none") path ? context.fill(path) : context.fill();
      if (isStroked) path ? context.stroke(path) : context.stroke();
    }
    if (values.opacity) context.globalAlpha = 1;
  }

  /** Puts the buttons and texts within the canvas, for keyboards and screen readers. @param {{label?: string, text?: string}[]} items */
  function describe(items) {
    while (canvas.children.length > items.length) canvas.lastChild?.remove();
    items.forEach(({ label, text = "" }, i) => {
      const old = canvas.children[i];
      if (old && (old.getAttribute("data-label") ?? undefined) === label && old.textContent === text) return;
      const item = Object.assign(document.createElement("div"), { textContent: text });
      if (label) Object.assign(item, { role: "button", tabIndex: 0, ariaLabel: label }).dataset.label = label;
      if (old) old.replaceWith(item);
      else canvas.append(item);
    });
  }

  function measureCanvas() {
    const { width, height } = canvas.getBoundingClientRect();
    return { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  }

  function repaint() {
    size ??= measureCanvas();
    if (!size.width || !size.height) return;
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const style = getComputedStyle(canvas);
    const focused = canvas.querySelector(":focus-visible")?.getAttribute("data-label");
    /** @type {{label?: string, text?: string}[]} */
    const items = [];
    const labels = new Set();
    color = style.color;
    gradients.clear();
    loadSheets();
    context.imageSmoothingEnabled = false;
    context.clearRect(0, 0, canvas.width, canvas.height);
    walk((tag, at, slots, group) => {
      if (tag.sprite) paintFromSheet(tag, at, slots, group);
      else paintShape(tag, at, slots, group);
      const { label } = group;
      if (label && !labels.has(label)) items.push({ label });
      if (label) labels.add(label);
      else if (tag.text) items.push({ text: tag.text });
      if (label && label === focused && trace(tag, at)) {
        const { a, b } = context.getTransform();
        Object.assign(context, { strokeStyle: style.getPropertyValue("--accent"), lineWidth: (2 * devicePixelRatio) / Math.hypot(a, b) }).setLineDash([]);
        path ? context.stroke(path) : context.stroke();
      }
    });
    describe(items);
  }

  new ResizeObserver(() => {
    size = measureCanvas();
    if (size.width !== canvas.width || size.height !== canvas.height) repaint();
  }).observe(canvas);
  // The style sheet gives the canvas a transition, by which it hears of a new theme.
  for (const type of ["transitionend", "focusin", "focusout"]) canvas.addEventListener(type, () => queueMicrotask(repaint));

  return {
    element: canvas,
    paint(next) {
      scene = next;
      if (numbers.length !== next.codes.length) numbers = new Float64Array(next.codes.length);
      for (let i = 0; i < numbers.length; i++) numbers[i] = numberOf(next.codes[i]);
      repaint();
    },
    /** Finds the topmost shape under a pointer. */
    hit({ clientX, clientY }) {
      const box = canvas.getBoundingClientRect();
      const [x, y] = [((clientX - box.left) / box.width) * canvas.width, ((clientY - box.top) / box.height) * canvas.height];
      /** @type {Group | undefined} */
      let found;
      walk((tag, at, _, group) => {
        if (!trace(tag, at)) return;
        const isPicture = tag.name === "image" || Boolean(tag.sprite);
        const isStroked = !isPicture && setStroke(tag, at, group);
        const isFilled = isPicture || (tag.values.fill ?? group.fill) !== "none" || (tag.name === "text" && isStroked);
        const isInside = isFilled && (path ? context.isPointInPath(path, x, y) : context.isPointInPath(x, y));
        const isOnOutline = isStroked && tag.name !== "text" && (path ? context.isPointInStroke(path, x, y) : context.isPointInStroke(x, y));
        if (isInside || isOnOutline) found = group;
      });
      return found;
    },
  };
}
