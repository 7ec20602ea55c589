// Sends what mice, pens and fingers do on a picture, in the picture's own units.

/** @import { ToHost, Transport } from "./transport.js" */
import { keepAlive } from "./heartbeat.js";
import { labelOf } from "./scene.js";

/** A swipe covers this many CSS pixels in this time, whatever the picture's scale. */
const swipePixels = 24;
const swipeMs = 400;

/** The time between two batches of moves, for each move in one. It keeps a guest within the server's rate. */
const restPerMoveMs = 8;

/**
 * A pointer that is down. `from` is where a swipe would have begun, until there has been one.
 * `label` is that of the shape that it went down on.
 * @typedef {{last: ToHost, from?: PointerEvent, label?: string}} Contact
 */

/**
 * @param {Element | null} picture
 * @param {PointerEvent} event
 * @returns {{x: number, y: number} | undefined}
 */
function placeOn(picture, { clientX, clientY }) {
  const box = picture?.getBoundingClientRect();
  if (!box?.width || !box.height) return undefined;
  const { width, height } =
    picture instanceof HTMLImageElement
      ? { width: picture.naturalWidth, height: picture.naturalHeight }
      : /** @type {SVGSVGElement} */ (picture).viewBox.baseVal;
  return { x: ((clientX - box.left) / box.width) * width, y: ((clientY - box.top) / box.height) * height };
}

/**
 * Returns the direction of the swipe that a move completes, if it does.
 * @param {Contact} contact
 * @param {PointerEvent} event
 */
function swipeOf(contact, event) {
  const { from } = contact;
  if (!from) return undefined;
  if (event.timeStamp - from.timeStamp > swipeMs) {
    contact.from = event;
    return undefined;
  }
  const dx = event.clientX - from.clientX;
  const dy = event.clientY - from.clientY;
  if (Math.hypot(dx, dy) < swipePixels) return undefined;
  contact.from = undefined;
  return Math.abs(dx) > Math.abs(dy) ? { x: Math.sign(dx), y: 0 } : { x: 0, y: Math.sign(dy) };
}

/**
 * Calls f once, when the person next turns away from the page, unless signal aborts.
 * @param {() => void} f
 * @param {AbortController} watch
 */
function onceAway(f, watch) {
  const away = () => {
    watch.abort();
    f();
  };
  addEventListener("blur", away, { signal: watch.signal });
  document.addEventListener("visibilitychange", () => document.hidden && away(), { signal: watch.signal });
}

/**
 * Listens on the picture within element, whenever that has a `data-surface`.
 * @param {HTMLElement} element
 * @param {Transport} transport
 * @param {import("./scene.js").SceneView["labelAt"]} labelAt
 * @param {import("./scene.js").SceneView["worldAt"]} [worldAt]
 * @returns {() => void} cancels the pointers that are down
 */
export function watchPointers(element, transport, labelAt = labelOf, worldAt = undefined) {
  /** @type {Map<number, Contact>} */
  const contacts = new Map();
  /** @type {Map<number, ToHost>} */
  const moves = new Map();
  let whileDown = new AbortController();
  let untilAway = new AbortController();
  let resting = false;

  /** Sends a message after the moves before it. @param {ToHost} [message] */
  function send(message) {
    for (const move of moves.values()) transport.send(move);
    moves.clear();
    if (message) transport.send(message);
  }

  function sendMoves() {
    resting = moves.size > 0;
    if (resting) setTimeout(sendMoves, Math.max(2, moves.size) * restPerMoveMs);
    send();
  }

  /**
   * @param {ToHost["type"]} type
   * @param {PointerEvent} event
   * @returns {ToHost | undefined}
   */
  function messageOf(type, event) {
    const last = contacts.get(event.pointerId)?.last;
    const point = placeOn(element.firstElementChild, event);
    const place = point && { ...point, ...worldAt?.(point) };
    const to = event.target === element ? undefined : element.dataset.surface;
    if (last) return { ...last, ...place, type };
    return place && to ? { type, to, pointer: event.pointerId, device: event.pointerType || "mouse", ...place } : undefined;
  }

  /** @param {number} id @param {ToHost | undefined} message */
  function lift(id, message) {
    if (!contacts.delete(id)) return;
    if (contacts.size === 0) whileDown.abort();
    send(message);
  }

  function cancelAll() {
    for (const [id, { last }] of contacts) lift(id, { ...last, type: "cancel" });
  }

  element.addEventListener("pointerdown", (event) => {
    const message = messageOf("press", event);
    if (!message) return;
    if (contacts.size === 0) {
      whileDown = new AbortController();
      const beat = () => {
        for (const { last } of contacts.values()) send({ ...last, type: "move" });
      };
      keepAlive(beat, cancelAll, whileDown.signal);
    }
    untilAway.abort();
    untilAway = new AbortController();
    onceAway(() => send({ type: "blur", to: message.to }), untilAway);
    const label = labelAt(event.target, event);
    contacts.set(event.pointerId, { last: message, from: event, label: event.button > 0 ? undefined : label });
    element.setPointerCapture(event.pointerId);
    send({ ...message, button: Math.max(0, event.button), name: label });
  });
  element.addEventListener("pointermove", (event) => {
    const message = messageOf("move", event);
    if (!message) return;
    moves.set(event.pointerId, message);
    const contact = contacts.get(event.pointerId);
    if (contact) {
      contact.last = message;
      const direction = swipeOf(contact, event);
      if (direction) send({ ...message, ...direction, type: "swipe" });
    }
    if (!resting) sendMoves();
  });
  element.addEventListener("pointerup", (event) => {
    const { label, from, last } = contacts.get(event.pointerId) ?? {};
    lift(event.pointerId, messageOf("release", event));
    // A captured pointer's target is no longer the shape.
    const under = label && from ? document.elementFromPoint(event.clientX, event.clientY) : null;
    if (element.contains(under) && labelAt(under, event) === label) send({ type: "click", to: last?.to, name: label });
  });
  element.addEventListener("keydown", (event) => {
    const name = labelOf(event.target);
    const to = element.dataset.surface;
    if (!name || !to || event.shiftKey || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) send({ type: "click", to, name });
  });
  /** @param {PointerEvent} event */
  const cancel = (event) => lift(event.pointerId, messageOf("cancel", event));
  element.addEventListener("pointercancel", cancel);
  element.addEventListener("lostpointercapture", (event) => event.target === element && cancel(event));

  // These would take focus from a keyboard, drag the image or open a menu.
  for (const name of ["mousedown", "dragstart", "contextmenu"]) {
    element.addEventListener(name, (event) => {
      if (!element.dataset.surface || (event.target === element && contacts.size === 0)) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }
  return () => {
    untilAway.abort();
    cancelAll();
  };
}
