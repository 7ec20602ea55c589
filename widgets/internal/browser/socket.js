// A play page's connection, which comes back by itself.

/** @import { Edits } from "./edits.js" */
import { edited } from "./edits.js";
import { reconnected } from "./heartbeat.js";
import { origin } from "./origin.js";

/** The server says something every five seconds. */
const silenceMs = 12_000;
const firstRetryMs = 250;
const lastRetryMs = 3000;

/** The server's code for a close that is for good. */
const finalClose = 4000;

/**
 * @typedef {object} Listener
 * @property {(message: any) => void} receive
 * @property {(trouble: string) => void} status told "" when all is well
 * @property {(reason: string) => void} end
 */

/** Returns a parser for one connection, on which a patch is to the last message about its widget. */
function newDecoder() {
  /** @type {Map<string, string>} */
  const texts = new Map();
  return (/** @type {string} */ data) => {
    /** @type {{type: string, id: string, edits: Edits}} */
    const message = JSON.parse(data);
    if (message.type === "section") texts.clear(); // as the server does, to forget widgets that have left
    if (message.type === "widget") texts.set(message.id, data);
    if (message.type !== "patch") return message;
    const text = edited(texts.get(message.id) ?? "", message.edits);
    texts.set(message.id, text);
    return JSON.parse(text);
  };
}

/**
 * @param {Listener} listener
 * @returns {(message: object) => void} sends, or drops while there is no connection
 */
export function connect(listener) {
  // The server makes the tab's public origin from this secret.
  const url = new URL(`socket?tab=${origin}`, location.href.replace(/^http/, "ws"));
  /** @type {WebSocket} */
  let socket;
  let retryMs = firstRetryMs;
  let watchdog = 0;

  function expect() {
    clearTimeout(watchdog);
    watchdog = setTimeout(retry, silenceMs);
  }

  function open() {
    socket = new WebSocket(url);
    expect();
    socket.onopen = () => {
      retryMs = firstRetryMs;
      listener.status("");
      dispatchEvent(new Event(reconnected));
    };
    const decode = newDecoder();
    socket.onmessage = ({ data }) => {
      expect();
      listener.receive(decode(data));
    };
    socket.onclose = ({ code, reason }) => {
      clearTimeout(watchdog);
      if (code === finalClose) listener.end(reason);
      else retry();
    };
  }

  async function retry() {
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    listener.status("Reconnecting…");
    await new Promise((resolve) => setTimeout(resolve, retryMs * (0.5 + Math.random())));
    retryMs = Math.min(2 * retryMs, lastRetryMs);
    // A socket does not tell why it was refused.
    const probe = fetch("socket", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(lastRetryMs) });
    const status = await probe.then((response) => response.status, () => 0);
    if (status === 404) {
      listener.end("This link has ended.");
      return;
    }
    if (status === 503) listener.status("The game is full. Waiting for room…");
    open();
  }

  open();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
}
