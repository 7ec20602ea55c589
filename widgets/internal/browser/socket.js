// A play page's connection, which comes back by itself.

/** @import { ToHost } from "./transport.js" */
import { follow, messageOf } from "./difference.js";
import { reconnected } from "./heartbeat.js";
import { origin } from "./origin.js";

/** The server says something every five seconds. */
const silenceMs = 12_000;
const firstRetryMs = 250;
const lastRetryMs = 3000;

/** A tab that plays sends a pulse this often, and the server answers each. Without them it pauses the match. */
const pulseMs = 1000;
const patientPulses = 2;
const forgetMoveMs = 60_000;

const troubles = {
  silent: "Waiting for the network…",
  closed: "Reconnecting…",
  full: "The game is full. Waiting for room…",
  offline: "You are offline. The page will reconnect by itself.",
  // The port closes with the last link, so an end that this tab has missed looks like a broken network.
  unreachable: "The game cannot be reached, and may have ended. If it does not come back, ask for a new link.",
  ended: "This link has ended. Ask whoever sent it for a new one.",
};

/** The server's code for a close that is for good. */
const finalClose = 4000;

/**
 * @typedef {object} Listener
 * @property {(message: any) => void} receive
 * @property {(trouble: string) => void} status told "" when all is well
 * @property {(reason: string) => void} end
 */

/** The socket of this page, of those under its link. The name is escaped already. */
const address = `socket?page=${location.pathname.split("/").at(-1)}`;

const ask = () => fetch(address, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(lastRetryMs) });

/** Reports whether the link is served by several copies of the game, of which one answers now. */
const hasLiveCopy = () =>
  ask().then(
    (response) => response.headers.has("Gamebook-Copies"),
    () => false,
  );

/** Asks why there is no connection, which a socket does not tell. */
async function diagnose() {
  try {
    const response = await ask();
    if (response.status === 404) return troubles.ended;
    if (response.headers.has("Gamebook-Full")) return troubles.full;
    return response.ok ? troubles.closed : troubles.unreachable;
  } catch {
    return navigator.onLine ? troubles.unreachable : troubles.offline;
  }
}

/**
 * Reports whether a message takes hold of something: a seat, a keyboard or a pointer.
 * @param {ToHost} message
 */
const takesHold = ({ type, joined }) => type === "press" || (type === "on" && joined !== false);

/**
 * @param {Listener} listener
 * @returns {(widget: string, message: ToHost) => void} sends, or drops while there is no connection
 */
export function connect(listener) {
  // The server makes the tab's public origin from this secret.
  const url = new URL(`${address}&tab=${origin}`, location.href.replace(/^http/, "ws"));
  /** @type {WebSocket} */
  let socket;
  let retryMs = firstRetryMs;
  let trouble = "";
  let ended = false;
  let watchdog = 0;
  let pulses = 0;
  let unanswered = 0;
  /** A large file on a slow line is silent too, so each move to another copy soon after the last takes more silence. */
  let pulsesToMove = patientPulses;
  let movedAt = 0;

  /** @param {string} text */
  function report(text) {
    if (text !== trouble) listener.status(text);
    trouble = text;
  }

  function expect() {
    clearTimeout(watchdog);
    watchdog = setTimeout(retry, silenceMs);
    unanswered = 0;
  }

  function pulse() {
    if (unanswered >= patientPulses) report(troubles.silent);
    if (performance.now() - movedAt > forgetMoveMs) pulsesToMove = patientPulses;
    if (unanswered >= pulsesToMove) moveOn();
    unanswered++;
    socket.send('{"pulse":true}');
  }

  /** Leaves a copy of the game that stands still with the connection open. */
  async function moveOn() {
    const silent = socket;
    if (!(await hasLiveCopy()) || socket !== silent || !pulses || unanswered < pulsesToMove) return;
    pulsesToMove *= 2;
    movedAt = performance.now();
    close();
    open();
  }

  function open() {
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    expect();
    socket.onopen = () => {
      retryMs = firstRetryMs;
      dispatchEvent(new Event(reconnected));
    };
    const receivePictures = follow((id, picture) => picture && listener.receive({ type: "widget", id, message: messageOf(picture) }));
    socket.onmessage = ({ data }) => {
      expect();
      report("");
      if (typeof data !== "string") return receivePictures(new Uint8Array(data));
      const message = JSON.parse(data);
      if (message.type === "again") dispatchEvent(new Event(reconnected));
      else listener.receive(message);
    };
    socket.onclose = ({ code, reason }) => (code === finalClose ? end(reason) : retry());
  }

  function close() {
    clearTimeout(watchdog);
    clearInterval(pulses);
    pulses = 0;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  /** @param {string} reason */
  function end(reason) {
    close();
    ended = true;
    listener.end(reason);
  }

  async function retry() {
    const failed = socket;
    close();
    report(trouble || troubles.closed);
    await new Promise((resolve) => setTimeout(resolve, retryMs * (0.5 + Math.random())));
    retryMs = Math.min(2 * retryMs, lastRetryMs);
    const cause = await diagnose();
    if (socket !== failed) return; // The page has come back from the cache meanwhile.
    if (cause === troubles.ended) {
      end(cause);
      return;
    }
    report(cause);
    open();
  }

  // In the back/forward cache, a page with an open socket would seem to be there still.
  addEventListener("pagehide", close);
  addEventListener("pageshow", ({ persisted }) => persisted && !ended && open());

  open();
  return (widget, message) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ widget, message }));
    if (!pulses && takesHold(message)) {
      pulses = setInterval(pulse, pulseMs);
      pulse();
    }
  };
}
