// The views of buttons, sliders, selects, checkboxes and text inputs.

/** @import { Transport, View } from "./transport.js" */
import { reconnected } from "./heartbeat.js";
import { focusKeyboardNear, keepsKeyboardFocus } from "./keyboard.js";

/**
 * What the host says of a control. `edit` names the last change that a tab made.
 * @typedef {object} State
 * @property {string} label
 * @property {string} value
 * @property {string} [edit]
 * @property {boolean} [disabled]
 * @property {string[]} [options]
 * @property {string} [min]
 * @property {string} [max]
 * @property {string} [step]
 * @property {string} [text] what a slider shows in place of its value
 * @property {string} [code] likewise, as Go that can be copied
 */

/** A view waits this long for the host to answer its own change, which may have been lost. */
const echoMs = 2000;
const maxTextLength = 200;

/**
 * Keeps plain keys from the notebook, for which they are commands.
 * @param {KeyboardEvent} event
 */
export function keepKey(event) {
  const runsCell = event.key === "Enter" && event.shiftKey;
  if (!runsCell && event.key !== "Escape") event.stopPropagation();
}

/**
 * @param {HTMLElement} parent
 * @param {Transport} transport
 * @returns {View}
 */
export function mountButton(parent, transport) {
  const button = parent.appendChild(document.createElement("button"));
  button.type = "button";
  button.className = "gamebook-button";
  let ended = false;
  button.addEventListener("keydown", (event) => (event.key === " " || event.key === "Enter") && keepKey(event));
  button.addEventListener("mousedown", keepsKeyboardFocus);
  button.addEventListener("click", (event) => {
    transport.send({ type: "click" });
    if (event.detail > 0) focusKeyboardNear(button);
  });
  return {
    /** @param {State} state */
    show({ label, disabled = false }) {
      if (button.textContent !== label) button.textContent = label;
      button.disabled = disabled || ended;
    },
    end() {
      button.disabled = ended = true;
    },
    remove: () => button.remove(),
  };
}

/**
 * @param {string} kind
 * @param {State} state
 */
function createInput(kind, { options = [], min = "", max = "", step = "" }) {
  if (kind === "select") {
    const select = document.createElement("select");
    select.append(...options.map((option) => new Option(option, option)));
    return select;
  }
  const input = document.createElement("input");
  if (kind === "slider") return Object.assign(input, { type: "range", min, max, step });
  if (kind === "checkbox") return Object.assign(input, { type: "checkbox" });
  return Object.assign(input, { maxLength: maxTextLength, autocomplete: "off", autocapitalize: "off", spellcheck: false });
}

/**
 * Builds a labelled input from the first state, which has all that never changes.
 * @param {HTMLElement} root
 * @param {string} kind
 * @param {State} state
 */
function buildField(root, kind, state) {
  const input = createInput(kind, state);
  const caption = document.createElement("span");
  caption.textContent = input.ariaLabel = state.label;
  root.append(...(kind === "checkbox" ? [input, caption] : [caption, input]));
  // The input tells a screen reader its own value.
  const readout = Object.assign(document.createElement("span"), { className: "gamebook-readout", ariaHidden: "true" });
  if (kind === "slider") {
    const decimals = state.step?.split(".")[1]?.length ?? -1;
    const digits = Math.max(...[state.min, state.max].map((bound = "") => bound.split(".")[0].length));
    readout.style.minWidth = `${digits + 1 + decimals}ch`; // so that the slider stays under the pointer
    if (state.text === undefined && state.code === undefined) root.append(readout);
    else root.after(Object.assign(readout, { className: state.code ? "gamebook-code" : "gamebook-caption" }));
  }
  const box = kind === "checkbox" && input instanceof HTMLInputElement ? input : undefined;
  const read = () => (box ? String(box.checked) : input.value);
  return {
    input: /** @type {HTMLElement & {disabled: boolean}} */ (input),
    read,
    remove: () => readout.remove(),
    /** @param {State} state */
    describe({ text, code }) {
      const words = text ?? code;
      if (words !== undefined && readout.textContent !== words) readout.textContent = input.ariaValueText = words;
    },
    /** @param {string} value */
    write(value) {
      if (root.contains(readout)) readout.textContent = value;
      if (box) box.checked = value === "true";
      else if (read() !== value) input.value = value;
    },
  };
}

/**
 * @param {HTMLElement} parent
 * @param {string} kind "slider", "select", "checkbox" or "text"
 * @param {Transport} transport
 * @returns {View}
 */
export function mountField(parent, kind, transport) {
  const root = parent.appendChild(document.createElement("label"));
  root.className = "gamebook-field";
  const viewID = Math.random().toString(36).slice(2);
  /** @type {ReturnType<typeof buildField> | undefined} */
  let field;
  let hostValue = "";
  let edits = 0;
  /** Runs while the host has yet to answer this view's last change. Older answers would undo it. */
  let awaitingEcho = 0;
  let byPointer = false;
  let ended = false;

  function followHost() {
    clearTimeout(awaitingEcho);
    awaitingEcho = 0;
    field?.write(hostValue);
  }

  /** @param {"change" | "submit"} type */
  function send(type) {
    const value = field?.read() ?? "";
    field?.write(value);
    clearTimeout(awaitingEcho);
    awaitingEcho = setTimeout(followHost, echoMs);
    transport.send({ type, value, edit: `${viewID}.${++edits}` });
  }

  root.addEventListener("input", () => send("change"));
  root.addEventListener("pointerdown", () => {
    byPointer = true;
  });
  root.addEventListener("change", () => byPointer && kind !== "text" && focusKeyboardNear(root));
  root.addEventListener("keydown", (event) => {
    byPointer = false;
    keepKey(event);
    if (kind === "text" && event.key === "Enter" && !event.shiftKey && !event.isComposing) send("submit");
  });
  const resend = () => awaitingEcho && send("change");
  addEventListener(reconnected, resend);

  return {
    /** @param {State} state */
    show(state) {
      field ??= buildField(root, kind, state);
      field.input.disabled = Boolean(state.disabled) || ended;
      field.describe(state);
      hostValue = state.value;
      if (!awaitingEcho || state.edit === `${viewID}.${edits}`) followHost();
    },
    end() {
      ended = true;
      if (field) field.input.disabled = true;
    },
    remove() {
      clearTimeout(awaitingEcho);
      removeEventListener(reconnected, resend);
      field?.remove();
      root.remove();
    },
  };
}
