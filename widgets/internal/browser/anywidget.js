// The entry for anywidget, which runs a widget over a Jupyter comm.

/** @import { FromHost, Transport } from "./transport.js" */
import { follow, messageOf } from "./difference.js";
import { shareKeysWithNotebook } from "./keys.js";
import { origin } from "./origin.js";
import { mount } from "./widget.js";

/**
 * What is used of anywidget's model.
 * @typedef {object} Model
 * @property {(field: "widget" | "ended" | "comm") => string | undefined} get
 * @property {(content: object) => void} send
 * @property {(event: string, callback: (content: any, buffers: Buffers) => void) => void} on
 * @property {(event: string, callback: (content: any, buffers: Buffers) => void) => void} off
 * @property {{get_model: (comm: string | undefined) => Promise<JupyterModel>}} widget_manager
 */

/**
 * What is used of the ipywidgets model behind it.
 * @typedef {object} JupyterModel
 * @property {{on_msg: (handle: (message: {content: {data: any}, buffers?: Buffers}) => void) => void}} comm
 * @property {(state: object) => void} set_state
 * @property {{kernel?: Kernel}} widget_manager
 */

/**
 * @typedef {{connect: (slot: () => void) => void, disconnect: (slot: () => void) => void}} Signal
 * @typedef {{status: string, connectionStatus: string, isDisposed: boolean, statusChanged: Signal, connectionStatusChanged: Signal, disposed: Signal}} Kernel
 */

/** @typedef {(ArrayBuffer | ArrayBufferView)[]} Buffers */

/** The answer to a hello may be lost, as any message may. */
const askAgainMs = 1000;

/** The views in this page. Each is told of its widget's pictures, or with none that one was missed.
 * @type {Set<{widget: string, receive: (message?: FromHost) => void}>} */
const views = new Set();

const receivePictures = follow(
  (widget, picture) => {
    for (const view of views) if (view.widget === widget) view.receive(picture && messageOf(picture, origin));
  },
  (widget) => [...views].some((view) => view.widget === widget),
);

/** Any widget's comm may bring the pictures of all. @param {unknown} _ @param {Buffers} buffers */
function receive(_, [buffer] = []) {
  if (buffer) receivePictures(ArrayBuffer.isView(buffer) ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength) : new Uint8Array(buffer));
}

shareKeysWithNotebook();

/**
 * Takes over the model's messages. anywidget drops them for good if loading
 * this module took two seconds, as it can while a busy page runs all cells.
 * @param {{model: Model}} context
 */
async function initialize({ model }) {
  model.on("msg:custom", receive);
  try {
    const behind = await model.widget_manager.get_model(model.get("comm"));
    behind.comm.on_msg(({ content: { data }, buffers = [] }) => {
      if (data.method === "custom") receive(data.content, buffers);
      if (data.method === "update") behind.set_state(data.state);
    });
  } catch (error) {
    console.debug("gamebook: this front end keeps its models to itself", error);
  }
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
  let asking = 0;
  /** @type {Transport} */
  const transport = {
    send(message) {
      if (model.get("ended")) return;
      if (message.type === "hello") asking ||= setInterval(() => transport.send(message), askAgainMs);
      try {
        model.send({ ...message, origin });
      } catch (error) {
        console.debug("gamebook: the kernel is out of reach", error);
      }
    },
    listen: (listener) => listeners.push(listener),
  };
  const view = {
    widget: model.get("widget") ?? "",
    /** @param {FromHost} [message] */
    receive(message) {
      if (!message && !asking) transport.send({ type: "hello" });
      if (!message) return;
      clearInterval(asking);
      asking = 0;
      for (const listener of listeners) listener(message);
    },
  };
  views.add(view);
  cleanups.push(() => views.delete(view), () => clearInterval(asking));

  const widget = mount(el, view.widget, transport);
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
