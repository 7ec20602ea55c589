// The view of a frame: the newest picture, drawn once per animation frame.

/** @import { Part, Transport, View } from "./transport.js" */
import { patchChildren } from "./patch.js";
import { watchPointers } from "./pointer.js";
import { nested } from "./transport.js";

/**
 * The place of one part on the page.
 * @typedef {{element: HTMLElement, part?: Part, scope: string, control?: View, cancelPointers: () => void}} Slot
 */

/**
 * What recently removed views showed. JupyterLab rebuilds a view when its still
 * form is updated, and the new one would be blank until the host has answered.
 * @type {Map<string, Part[]>}
 */
const lastShown = new Map();
const rememberMs = 5000;

/** A frame that is scrolled out of view is drawn this seldom, to leave time for those in view. */
const outOfViewMs = 250;

/** How many views each frame has in this tab. @type {Map<string, number>} */
const viewCounts = new Map();

const parser = new DOMParser();
let slotCount = 0;

/**
 * @param {Slot} slot
 * @param {string} source
 */
function drawSVG({ element, scope }, source) {
  const parsed = parser.parseFromString(source, "image/svg+xml");
  const error = parsed.querySelector("parsererror");
  if (error) {
    element.textContent = `The picture is malformed. ${error.textContent}`;
    return;
  }
  patchChildren(element, parsed, scope);
  const viewBox = parsed.documentElement.getAttribute("viewBox") ?? "";
  const [, , width = "0", height = "0"] = viewBox.split(" ");
  element.style.setProperty("--width", width);
  element.style.setProperty("--height", height);
}

/**
 * @param {Slot} slot
 * @param {Part} part
 */
function drawPart(slot, { kind, data }) {
  const { element } = slot;
  if (kind === "svg") {
    drawSVG(slot, data);
  } else if (kind === "html") {
    const parsed = parser.parseFromString(data, "text/html");
    patchChildren(element, parsed.body, slot.scope);
  } else if (kind === "png") {
    const image =
      element.querySelector("img") ?? element.appendChild(new Image());
    image.alt = "";
    image.src = `data:image/png;base64,${data}`;
  } else {
    element.textContent = data;
  }
}

/** @param {Slot} slot */
function empty(slot) {
  slot.cancelPointers();
  slot.control?.remove();
  slot.control = undefined;
  slot.element.replaceChildren();
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @param {(parent: HTMLElement, id: string, transport: Transport) => View} mountControl
 * @returns {View}
 */
export function mountFrame(parent, id, transport, mountControl) {
  const root = document.createElement("div");
  root.className = "gamebook-frame";
  parent.append(root);
  /** @type {Slot[]} */
  const slots = [];
  let newest = lastShown.get(id) ?? [];
  let request = 0;
  let lateDraw = 0;
  let inView = true;
  let ended = false;

  function addSlot() {
    const element = root.appendChild(document.createElement("div"));
    /** @type {Slot} */
    const slot = { element, scope: `gamebook${++slotCount}-`, cancelPointers: watchPointers(element, transport) };
    slots.push(slot);
    return slot;
  }

  /**
   * @param {Slot} slot
   * @param {Part} part
   */
  function fill(slot, part) {
    const surface = ended ? undefined : part.surface;
    if (!surface) delete slot.element.dataset.surface;
    else if (surface !== slot.element.dataset.surface) slot.element.dataset.surface = surface;
    const sameKind = slot.part?.kind === part.kind;
    if (sameKind && slot.part?.data === part.data) return;
    if (!sameKind || slot.control) {
      empty(slot);
      slot.element.dataset.kind = part.kind;
    }
    slot.part = part;
    if (part.kind !== "control") {
      drawPart(slot, part);
      return;
    }
    const link = nested(transport, part.data);
    slot.control = mountControl(slot.element, part.data, link);
    if (ended) slot.control.end();
  }

  function cancelDraw() {
    cancelAnimationFrame(request);
    clearTimeout(lateDraw);
    request = lateDraw = 0;
  }

  function draw() {
    cancelDraw();
    for (const slot of slots.splice(newest.length)) {
      empty(slot);
      slot.element.remove();
    }
    for (const [i, part] of newest.entries()) fill(slots[i] ?? addSlot(), part);
  }

  transport.listen((message) => {
    if (message.type !== "picture") return;
    newest = message.parts;
    if (inView) request ||= requestAnimationFrame(draw);
    else lateDraw ||= setTimeout(draw, outOfViewMs);
  });
  const sight = new IntersectionObserver((entries) => {
    inView = entries.at(-1)?.isIntersecting ?? true;
    if (inView && lateDraw) draw();
  });
  sight.observe(root);
  draw();
  viewCounts.set(id, (viewCounts.get(id) ?? 0) + 1);
  transport.send({ type: "hello" });
  /** @param {PageTransitionEvent} event */
  const leavePage = (event) => event.persisted || transport.send({ type: "bye" });
  addEventListener("pagehide", leavePage);

  return {
    end() {
      ended = true;
      for (const slot of slots) {
        slot.control?.end();
        slot.cancelPointers();
        delete slot.element.dataset.surface;
      }
    },
    remove() {
      cancelDraw();
      sight.disconnect();
      for (const slot of slots) empty(slot);
      root.remove();
      removeEventListener("pagehide", leavePage);
      viewCounts.set(id, (viewCounts.get(id) ?? 1) - 1);
      if (viewCounts.get(id) === 0) {
        viewCounts.delete(id);
        transport.send({ type: "bye" });
      }
      lastShown.set(id, newest);
      setTimeout(() => lastShown.delete(id), rememberMs);
    },
  };
}
