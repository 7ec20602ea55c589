// The entry for anywidget, which runs a widget over a Jupyter comm.

/** @import { FromHost, Transport } from "./transport.js" */
import { follow } from "./edits.js";
import { shareKeysWithNotebook } from "./keys.js";
import { origin } from "./origin.js";
import { mount } from "./widget.js";

/**
 * What is used of anywidget's model.
 * @typedef {object} Model
 * @property {(field: "widget" | "ended" | "comm") => string | undefined} get
 * @property {(content: object) => void} send
 * @property {(event: string, callback: (content: any) => void) => void} on
 * @property {(event: string, callback: (content: any) => void) => void} off
 * @property {{get_model: (comm: string | undefined) => Promise<JupyterModel>}} widget_manager
 */

/**
 * What is used of the ipywidgets model behind it.
 * @typedef {object} JupyterModel
 * @property {{on_msg: (handle: (message: {content: {data: any}}) => void) => void}} comm
 * @property {(event: string, content: object) => void} trigger
 * @property {(state: object) => void} set_state
 * @property {{kernel?: Kernel}} widget_manager
 */

/**
 * @typedef {{connect: (slot: () => void) => void, disconnect: (slot: () => void) => void}} Signal
 * @typedef {{status: string, connectionStatus: string, isDisposed: boolean, statusChanged: Signal, connectionStatusChanged: Signal, disposed: Signal}} Kernel
 */

shareKeysWithNotebook();

/**
 * Takes over the model's messages. anywidget drops them for good if loading
 * this module took two seconds, as it can while a busy page runs all cells.
 * @param {{model: Model}} context
 */
async function initialize({ model }) {
  try {
    const behind = await model.widget_manager.get_model(model.get("comm"));
    behind.comm.on_msg(({ content: { data } }) => {
      if (data.method === "custom") behind.trigger("msg:custom", data.content);
      if (data.method === "update") behind.set_state(data.state);
    });
  } catch (error) {
    console.debug("gamebook: this front end keeps its models to itself", error);
  }
}

/**
 * A comm reaches every tab, so it carries the private views of them all.
 * @param {FromHost | {type: "views", shared: FromHost, private: {origins: string[], message: FromHost}[]}} content
 */
function ownView(content) {
  if (content.type !== "views") return content;
  return content.private.find((view) => view.origins.includes(origin))?.message ?? content.shared;
}

/**
 * Has a widget show what only the front end can know: that the kernel has gone, or is out of reach.
 * @param {Model} model
 * @param {ReturnType<typeof mount>} widget
 * @param {Transport} transport
 * @param {AbortSignal} removed
 */
async function watchKernel(model, widget, transport, removed) {
  const behind = await model.widget_manager.get_model(model.get("comm"));
  const { kernel } = behind.widget_manager;
  if (!kernel || removed.aborted) return;
  let wasAway = false;
  const check = () => {
    if (kernel.isDisposed || /restarting|dead/.test(kernel.status)) behind.set_state({ ended: model.get("ended") || "the kernel has stopped" });
    const isAway = kernel.connectionStatus !== "connected";
    if (isAway !== wasAway) widget.halt(isAway ? "No connection to the kernel" : "");
    if (wasAway && !isAway) transport.send({ type: "hello" });
    wasAway = isAway;
  };
  for (const signal of [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed]) {
    signal.connect(check);
    removed.addEventListener("abort", () => signal.disconnect(check));
  }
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
  const shown = new AbortController();
  cleanups.push(() => shown.abort());
  watchKernel(model, widget, transport, shown.signal).catch((error) => console.debug("gamebook: this front end keeps its kernel to itself", error));

  return () => {
    widget.remove();
    for (const cleanup of cleanups) cleanup();
  };
}

export default { initialize, render };
