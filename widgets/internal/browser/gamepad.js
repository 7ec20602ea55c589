// The view of a gamepad source: it reads this tab's pads, and sends what has changed.

/** @import { ToHost, Transport, View } from "./transport.js" */
import { keepAlive, reconnected } from "./heartbeat.js";

/** In the order of the standard layout. Go's gamepad.go has them too. */
const buttons = ["A", "B", "X", "Y", "LB", "RB", "LT", "RT", "Back", "Start", "LS", "RS", "Up", "Down", "Left", "Right", "Home"];
const sticks = ["Left", "Right"];
const pollMs = 8;
/** The time between two batches of stick moves, for each move in one. It keeps a guest within the server's rate. */
const restPerMoveMs = 16;
/** A stick this near its centre is well within the host's dead zone, so its noise is not worth sending. */
const quietReach = 0.1;

/** A page that may not use gamepads throws. */
function readPads() {
  try {
    return navigator.getGamepads().flatMap((pad) => (pad?.connected ? [pad] : []));
  } catch {
    return [];
  }
}

/** Reads the pads for one source, which may have several views in this tab. */
class Reader {
  /** @type {Set<{transport: Transport, line: HTMLElement}>} */
  views = new Set();
  /** What the host has been told of each pad. @type {Map<number, {held: Set<string>, sticks: string[]}>} */
  told = new Map();
  whileShown = new AbortController();
  timer = 0;
  restUntil = 0;

  constructor() {
    const { signal } = this.whileShown;
    const poll = () => this.poll();
    addEventListener("gamepadconnected", poll, { signal });
    document.addEventListener("visibilitychange", poll, { signal });
    addEventListener(reconnected, () => this.forget(), { signal });
    keepAlive(() => this.beat(), () => this.forget(), signal);
  }

  /** @param {ToHost} message */
  send(message) {
    const [view] = this.views;
    view?.transport.send({ ...message, hidden: document.hidden });
  }

  beat() {
    this.poll();
    for (const pointer of this.told.keys()) this.send({ type: "on", pointer });
  }

  /** Has the host let go of all pads. The next poll brings back those that are still here. */
  forget() {
    if (this.told.size > 0) this.send({ type: "off" });
    this.told.clear();
  }

  poll() {
    const pads = readPads();
    for (const pointer of this.told.keys()) {
      if (pads.some(({ index }) => index === pointer)) continue;
      this.told.delete(pointer);
      this.send({ type: "cancel", pointer });
    }
    const now = performance.now();
    const moves = pads.reduce((sum, pad) => sum + this.report(pad, now >= this.restUntil || document.hidden), 0);
    if (moves > 0) this.restUntil = now + moves * restPerMoveMs;
    const text = pads.length === 0 ? "Gamepad: press a button on it" : `${pads.length} gamepad${pads.length > 1 ? "s" : ""}`;
    for (const { line } of this.views) if (line.textContent !== text) line.textContent = text;
    clearTimeout(this.timer);
    if (pads.length > 0) this.timer = setTimeout(() => this.poll(), pollMs);
  }

  /** Returns how many moves it has sent. A hidden page gets no news of its pads, so it holds nothing. @param {Gamepad} pad @param {boolean} mayMove */
  report(pad, mayMove) {
    const pointer = pad.index;
    const told = this.told.get(pointer) ?? { held: new Set(), sticks: ["0 0", "0 0"] };
    if (!this.told.has(pointer)) this.send({ type: "on", pointer });
    this.told.set(pointer, told);
    for (const [i, key] of buttons.entries()) {
      const isDown = !document.hidden && Boolean(pad.buttons[i]?.pressed);
      if (isDown === told.held.has(key)) continue;
      if (isDown) told.held.add(key);
      else told.held.delete(key);
      this.send({ type: isDown ? "down" : "up", pointer, key });
    }
    let moves = 0;
    for (const [i, name] of mayMove ? sticks.entries() : []) {
      const axes = [2 * i, 2 * i + 1].map((axis) => Math.round(100 * (pad.axes[axis] ?? 0)) / 100);
      const [x, y] = document.hidden || Math.hypot(...axes) < quietReach ? [0, 0] : axes;
      if (told.sticks[i] === `${x} ${y}`) continue;
      told.sticks[i] = `${x} ${y}`;
      this.send({ type: "tilt", pointer, name, x, y });
      moves++;
    }
    return moves;
  }

  close() {
    this.forget();
    this.whileShown.abort();
    clearTimeout(this.timer);
  }
}

/** @type {Map<string, Reader>} */
const readers = new Map();

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {View}
 */
export function mountGamepad(parent, id, transport) {
  const line = parent.appendChild(Object.assign(document.createElement("span"), { className: "gamebook-gamepad", role: "status" }));
  const reader = readers.get(id) ?? new Reader();
  const view = { transport, line };
  readers.set(id, reader);
  reader.views.add(view);
  reader.poll();
  function end() {
    if (reader.views.has(view) && reader.views.size === 1) {
      reader.close();
      readers.delete(id);
    }
    reader.views.delete(view);
  }
  return {
    end,
    remove() {
      end();
      line.remove();
    },
  };
}
