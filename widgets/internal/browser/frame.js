// The view of a frame: the newest picture, drawn once per animation frame.

/** @import { Branch } from "./layout.js" */
/** @import { Part, Transport, View } from "./transport.js" */
import { arrange, match, treeOf } from "./layout.js";
import { patchChildren } from "./patch.js";
import { watchPointers } from "./pointer.js";
import { sceneView } from "./scene.js";
import { showHalt } from "./signs.js";
import { hear } from "./speaker.js";
import { nested } from "./transport.js";

/**
 * The place of one part on the page.
 * @typedef {object} Slot
 * @property {HTMLElement} element
 * @property {Branch} branch
 * @property {Slot[]} children
 * @property {string} scope
 * @property {Part["scene"] | string} [drawn] what element shows
 * @property {ReturnType<typeof sceneView>} [sceneView]
 * @property {View} [control]
 * @property {() => void} [cancelPointers]
 * @property {{reason: string, remove: () => void}} [halt]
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

/** A frame that has stood this long is drawn at once: asking for an animation frame first is slower. */
const stillMs = 50;

/** How many views each frame has in this tab. @type {Map<string, number>} */
const viewCounts = new Map();

const parser = new DOMParser();
let slotCount = 0;

/**
 * @param {Slot} slot
 * @param {Part} part
 */
function drawPart(slot, { kind, data, scene }) {
  const { element } = slot;
  if (slot.sceneView) {
    slot.sceneView.draw(scene ?? data);
  } else if (kind === "html") {
    const parsed = parser.parseFromString(data, "text/html");
    patchChildren(element, parsed.body, slot.scope);
  } else if (kind === "png") {
    const image =
      element.querySelector("img") ?? element.appendChild(new Image());
    image.alt = "";
    image.src = `data:image/png;base64,${data}`;
  } else if (kind === "open") {
    const isGrid = data !== "row" && data !== "column";
    element.className = `gamebook-${isGrid ? "grid" : data}`;
    element.style.setProperty("--columns", isGrid ? data : "1");
  } else {
    element.textContent = data;
  }
}

/**
 * Puts one reason in place of any others, on the first picture or else after all.
 * @param {Part[]} parts
 * @param {string} halt
 * @returns {Part[]}
 */
function withHalt(parts, halt) {
  const plain = parts.map((part) => ({ ...part, halt: undefined }));
  const first = parts.findIndex(({ kind }) => kind === "svg" || kind === "png");
  return first < 0 ? [...plain, { kind: "text", data: "", halt }] : plain.map((part, i) => (i === first ? { ...part, halt } : part));
}

/** @param {Slot[]} slots @returns {Slot[]} */
const withChildren = (slots) => slots.flatMap((slot) => [slot, ...withChildren(slot.children)]);

/** @param {Slot[]} slots */
function discard(slots) {
  for (const slot of withChildren(slots)) {
    slot.cancelPointers?.();
    slot.control?.remove();
  }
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
  let slots = [];
  let newest = lastShown.get(id) ?? [];
  let request = 0;
  let lateDraw = 0;
  let drawnAt = 0;
  let inView = true;
  let ended = false;
  /** Why no picture can come, if none can. */
  let cutOff = "";

  /** @param {Branch} branch @returns {Slot} */
  function newSlot(branch) {
    const element = document.createElement("div");
    const { kind, data } = branch.part;
    element.dataset.kind = kind;
    /** @type {Slot} */
    const slot = { element, branch, children: [], scope: `gamebook${++slotCount}-` };
    if (kind === "svg") slot.sceneView = sceneView(element, slot.scope);
    if (kind === "svg" || kind === "png") slot.cancelPointers = watchPointers(element, transport, slot.sceneView?.labelAt, slot.sceneView?.worldAt);
    if (kind === "control") slot.control = mountControl(element, data, nested(transport, data));
    if (ended) slot.control?.end();
    return slot;
  }

  /**
   * @param {Slot} slot
   * @param {Branch} branch
   * @param {Slot[]} dropped
   */
  function fill(slot, branch, dropped) {
    const { part } = branch;
    const content = part.scene ?? part.data;
    const surface = ended ? undefined : part.surface;
    if (!surface) delete slot.element.dataset.surface;
    else if (surface !== slot.element.dataset.surface) slot.element.dataset.surface = surface;
    slot.branch = branch;
    if (slot.halt && (slot.halt.reason !== part.halt || slot.drawn !== content)) {
      slot.halt.remove();
      slot.halt = undefined;
    }
    if (slot.control) slot.control.show?.(part.state);
    else if (slot.drawn !== content) drawPart(slot, part);
    slot.drawn = content;
    if (part.halt) slot.halt ??= { reason: part.halt, remove: showHalt(slot.element, part.halt) };
    if (part.kind === "open") slot.children = fillAll(slot.element, slot.children, branch.children, dropped);
  }

  /**
   * @param {HTMLElement} holder
   * @param {Slot[]} old
   * @param {Branch[]} branches
   * @param {Slot[]} dropped gains the old slots that are not needed
   */
  function fillAll(holder, old, branches, dropped) {
    const next = match(branches, old).map((slot, i) => slot ?? newSlot(branches[i]));
    dropped.push(...old);
    arrange(holder, next.map((slot) => slot.element));
    for (const [i, slot] of next.entries()) fill(slot, branches[i], dropped);
    return next;
  }

  function cancelDraw() {
    cancelAnimationFrame(request);
    clearTimeout(lateDraw);
    request = lateDraw = 0;
  }

  function draw() {
    cancelDraw();
    drawnAt = performance.now();
    /** @type {Slot[]} */
    const dropped = [];
    slots = fillAll(root, slots, treeOf(cutOff ? withHalt(newest, cutOff) : newest), dropped);
    discard(dropped); // last, so that a keyboard that has only moved stays on
  }

  transport.listen((message) => {
    if (message.type !== "picture") return;
    newest = message.parts;
    for (const { kind, data, state } of newest) if (kind === "control" && data.startsWith("speaker-")) hear(data, state);
    if (!inView) lateDraw ||= setTimeout(draw, outOfViewMs);
    else if (!request && performance.now() - drawnAt > stillMs) draw();
    else request ||= requestAnimationFrame(draw);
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
    halt(reason) {
      cutOff = reason;
      draw();
    },
    end() {
      ended = true;
      for (const slot of withChildren(slots)) {
        slot.control?.end();
        slot.cancelPointers?.();
        delete slot.element.dataset.surface;
      }
    },
    remove() {
      cancelDraw();
      sight.disconnect();
      discard(slots);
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
