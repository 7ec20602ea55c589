// The view of a widget that the notebook's author has written as a module.

/** @import { Transport, View } from "./transport.js" */
import { keepKey } from "./controls.js";

/** @typedef {{label: string, module: string, value?: unknown, sent?: {serial: number, value: unknown}[]}} State */
/** @typedef {{show?: (value: unknown) => void, receive?: (message: unknown) => void, remove?: () => void}} Own */

/** What the host takes of a message, less the envelope. */
const maxMessageBytes = 800;

/** @param {string} source */
async function importSource(source) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const module = await import(url).finally(() => URL.revokeObjectURL(url));
  if (typeof module.default !== "function") throw new Error("its module must export a function as its default");
  return /** @type {(context: {element: HTMLElement, send: (message: unknown) => void}) => Own | undefined} */ (module.default);
}

/**
 * @param {HTMLElement} parent
 * @param {Transport} transport
 * @returns {View}
 */
export function mountCustom(parent, transport) {
  const element = parent.appendChild(document.createElement("div"));
  const fault = Object.assign(document.createElement("div"), { role: "alert", className: "gamebook-caption" });
  element.addEventListener("keydown", keepKey);
  /** @type {Promise<Own | undefined> | undefined} */
  let started;
  /** @type {string | undefined} */
  let shown;
  let received = 0;
  let label = "";
  let isRemoved = false;

  /** @param {unknown} error */
  function report(error) {
    console.error(error);
    fault.textContent = `The widget ${label} has failed: ${error}`;
    if (!isRemoved) element.after(fault);
    return undefined;
  }

  /** Calls stay in order, also while the module loads. @param {(own: Own) => void} call */
  const use = (call) => started?.then((own) => own && call(own)).catch(report);

  /** @param {unknown} message */
  function send(message) {
    const value = JSON.stringify(message ?? null);
    if (new Blob([JSON.stringify(value)]).size > maxMessageBytes) report(`a message may take up to ${maxMessageBytes} bytes`);
    else if (!element.inert) transport.send({ type: "change", value });
  }

  return {
    /** @param {State} state */
    show({ module, value, sent = [], ...state }) {
      label = state.label;
      started ??= importSource(module)
        .then((start) => (isRemoved ? undefined : start({ element, send })))
        .catch(report);
      const text = JSON.stringify(value);
      if (text !== shown) use((own) => own.show?.(value));
      shown = text;
      for (const message of sent.filter(({ serial }) => serial > received)) {
        received = message.serial;
        use((own) => own.receive?.(message.value));
      }
    },
    end() {
      element.inert = true;
    },
    remove() {
      element.inert = isRemoved = true;
      use((own) => own.remove?.());
      element.remove();
      fault.remove();
    },
  };
}
