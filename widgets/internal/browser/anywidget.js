// The entry for anywidget, which runs a widget over a Jupyter comm.

/** @import { FromHost, Transport } from "./transport.js" */
import { follow } from "./edits.js";
import { origin } from "./origin.js";
import { mount } from "./widget.js";

/**
 * What is used of anywidget's model.
 * @typedef {object} Model
 * @property {(field: "widget" | "ended") => string | undefined} get
 * @property {(content: object) => void} send
 * @property {(event: string, callback: (content: any) => void) => void} on
 * @property {(event: string, callback: (content: any) => void) => void} off
 */

/**
 * A comm reaches every tab, so it carries the private views of them all.
 * @param {FromHost | {type: "views", shared: FromHost, private: {origins: string[], message: FromHost}[]}} content
 */
function ownView(content) {
  if (content.type !== "views") return content;
  return content.private.find((view) => view.origins.includes(origin))?.message ?? content.shared;
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {(() => void)[]} */
  const cleanups = [];
  /** @type {Model["on"]} */
  const on = (event, callback) => {
    model.on(event, callback);
    cleanups.push(() => model.off(event, callback));
  };
  /** @type {((message: FromHost) => void)[]} */
  const listeners = [];
  /** @type {Transport} */
  const transport = {
    send(message) {
      if (model.get("ended")) return;
      try {
        model.send({ ...message, origin });
      } catch (error) {
        console.debug("gamebook: the kernel is out of reach", error);
      }
    },
    listen: (receive) => listeners.push(receive),
  };
  const stream = follow(
    (content) => {
      for (const receive of listeners) receive(ownView(content));
    },
    () => transport.send({ type: "hello" }),
  );
  on("msg:custom", stream.receive);
  cleanups.push(stream.stop);

  const widget = mount(el, model.get("widget") ?? "", transport);
  const showIfEnded = () => {
    const reason = model.get("ended");
    if (reason) widget.end(reason);
  };
  on("change:ended", showIfEnded);
  showIfEnded();

  return () => {
    widget.remove();
    for (const cleanup of cleanups) cleanup();
  };
}

export default { render };
