// The entry for a page with no server: its game runs in a worker, which tabs share where they can.

import { follow, messageOf } from "../../../../widgets/internal/browser/difference.js";
import { reconnected } from "../../../../widgets/internal/browser/heartbeat.js";
import { origin } from "../../../../widgets/internal/browser/origin.js";
import { runPage } from "../../../../widgets/internal/browser/pagerun.js";

/** Half of what the game sends before it waits. */
const acknowledgeEvery = 8;

const bar = /** @type {HTMLProgressElement} */ (document.querySelector("#loading"));

/** The address names the build, so that a new one does not join an old one's game. */
function start() {
  const url = `worker.js?game=${bar.dataset.game}&size=${bar.max}`;
  return typeof SharedWorker === "undefined" ? new Worker(url) : new SharedWorker(url).port;
}

runPage((listener) => {
  /** @type {Worker | MessagePort} */
  let port;

  function join() {
    const receivePictures = follow((id, picture) => picture && listener.receive({ type: "widget", id, message: messageOf(picture) }));
    let unacknowledged = 0;
    port = start();
    port.onmessage = ({ data }) => {
      if (data.loaded) {
        bar.value = data.loaded;
        return;
      }
      if (bar.isConnected) dispatchEvent(new Event(reconnected));
      bar.remove();
      if (data.end) return listener.end(data.end);
      if (++unacknowledged === acknowledgeEvery) {
        port.postMessage({ acknowledge: unacknowledged });
        unacknowledged = 0;
      }
      if (typeof data === "string") listener.receive(JSON.parse(data));
      else receivePictures(data);
    };
    port.postMessage({ join: origin });
  }

  addEventListener("pagehide", () => port.postMessage({ leave: true }));
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    if (port instanceof Worker) port.terminate();
    join();
    dispatchEvent(new Event(reconnected));
  });
  join();
  return (widget, message) => port.postMessage({ widget, input: JSON.stringify(message) });
});
