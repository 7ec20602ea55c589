// The view of a keyboard: a button that, while it is on and has focus, sends
// keys to the host and keeps them from the page.

/** @import { ToHost, Transport, View } from "./transport.js" */
import { succeed } from "./handover.js";
import { keepAlive } from "./heartbeat.js";
import { listenForKeys, pageName } from "./keys.js";
import { showPad } from "./pad.js";
import { showKeysSign } from "./signs.js";

/** A click this soon after focus came is the one that brought it. */
const refocusMs = 200;

/** A keyboard in this tab, which all its views here have in common. */
export class Switch {
  on = false;
  /** @type {Map<string, {key: string, code: string}>} */
  held = new Map();
  /** @type {Set<{transport: Transport, button: HTMLElement, refresh: () => void}>} */
  views = new Set();
  /** Undoes what turning on set up. */
  whileOn = new AbortController();
  hasPad = false;

  /** @param {string} id ends in the keys of the pad, as lines in hexadecimal */
  constructor(id) {
    const setting = id.split("-")[2] ?? "";
    this.padKeys = decodeURIComponent(setting.replace(/../g, "%$&")).split("\n").filter(Boolean);
  }

  /** @param {ToHost} message */
  send(message) {
    const [view] = this.views;
    view?.transport.send({ ...message, hidden: document.hidden });
  }

  turnOn() {
    if (this.on) return;
    this.on = true;
    this.whileOn = new AbortController();
    const { signal } = this.whileOn;
    const beat = () => this.send({ type: "on" });
    keepAlive(beat, () => this.turnOff(), signal);
    this.hasPad = showPad(this.padKeys, this, signal);
    beat();
    for (const view of this.views) view.refresh();
  }

  turnOff() {
    if (!this.on) return;
    this.on = false;
    this.whileOn.abort();
    this.held.clear(); // The host releases them.
    this.send({ type: "off" });
    for (const view of this.views) view.refresh();
  }

  /** @param {{key: string, code: string}} pressed */
  press({ key, code }) {
    if (this.held.has(code || key)) return;
    this.held.set(code || key, { key, code });
    this.send({ type: "down", key, code });
  }

  /** @param {{key: string, code: string}} released */
  release({ key, code }) {
    const pressed = this.held.get(code || key);
    if (!pressed) return;
    this.held.delete(code || key);
    this.send({ type: "up", ...pressed });
  }

  releaseAll() {
    for (const pressed of this.held.values()) this.release(pressed);
  }
}

/** @type {Map<string, Switch>} */
const switches = new Map();

/**
 * Returns the keyboard that is nearest to an element, if one is within a screen of it.
 * @param {Element} element
 */
function keyboardNear(element) {
  const from = element.getBoundingClientRect();
  let nearest;
  let least = innerHeight;
  for (const keys of switches.values()) {
    for (const { button } of keys.views) {
      const to = button.getBoundingClientRect();
      const gap = Math.hypot(
        Math.max(0, to.left - from.right, from.left - to.right),
        Math.max(0, to.top - from.bottom, from.top - to.bottom),
      );
      const isApart = button.closest(".gamebook-pin") !== element.closest(".gamebook-pin");
      if (to.width > 0 && !isApart && gap < least && !button.matches(":disabled")) {
        least = gap;
        nearest = { keys, button };
      }
    }
  }
  return nearest;
}

/**
 * Gives focus to the keyboard near a picture, if that is on. Players click on a
 * game, which would send their keys to the notebook.
 * @param {Element} picture
 */
export function focusKeyboardNear(picture) {
  const near = keyboardNear(picture);
  if (near?.keys.on) near.button.focus({ preventScroll: true });
}

/**
 * @param {Element} element
 * @param {boolean} on
 */
export function turnKeyboardNear(element, on) {
  // A game that is played on its picture needs no pad over it.
  if (on && matchMedia("(pointer: coarse)").matches && element.closest(".gamebook")?.querySelector("[data-surface]")) return;
  keyboardNear(element)?.keys[on ? "turnOn" : "turnOff"]();
  focusKeyboardNear(element);
}

/**
 * Turns on the keyboard that is shown together with a picture, if there is only one.
 * @param {Element} widget
 */
export function turnOnKeyboardIn(widget) {
  const within = [...switches.values()].flatMap((keys) =>
    [...keys.views].filter(({ button }) => widget.contains(button) && !button.matches(":disabled")).map(({ button }) => ({ keys, button })),
  );
  if (within.length !== 1) return;
  within[0].keys.turnOn();
  within[0].button.focus({ preventScroll: true });
}

/**
 * Turns on the first keyboard within some elements, and hands it a key that was pressed elsewhere.
 * @param {Element[]} elements
 * @param {KeyboardEvent} keydown
 * @returns {boolean} whether there is one
 */
export function pressKeyboardIn(elements, keydown) {
  const buttons = elements.flatMap((element) => [...element.querySelectorAll(".gamebook-keyboard > button:enabled")]);
  for (const keys of switches.values()) {
    const view = [...keys.views].find(({ button }) => button === buttons[0]);
    if (!view) continue;
    keys.turnOn();
    view.button.focus({ preventScroll: true });
    keys.press(keydown);
    return true;
  }
  return false;
}

/**
 * Lets a player click a button or a picture without taking the keys from the game.
 * @param {MouseEvent} mousedown
 */
export function keepsKeyboardFocus(mousedown) {
  if (document.activeElement?.matches('.gamebook-keyboard > [aria-pressed="true"]')) {
    mousedown.preventDefault();
    mousedown.stopPropagation();
  }
}

/**
 * A click turns the keyboard on or off, except that a click which only brings
 * focus back leaves it on.
 * @param {HTMLButtonElement} button
 * @param {Switch} keys
 */
function listenForClicks(button, keys) {
  let focusedAt = Number.NEGATIVE_INFINITY;
  let bringsFocus = false;
  button.addEventListener("focus", () => {
    focusedAt = performance.now();
  });
  button.addEventListener("pointerdown", () => {
    bringsFocus =
      !button.matches(":focus") || performance.now() - focusedAt < refocusMs;
  });
  button.addEventListener("click", () => {
    if (keys.on && !bringsFocus) keys.turnOff();
    else keys.turnOn();
    button.focus({ preventScroll: true });
    bringsFocus = false;
    focusedAt = Number.NEGATIVE_INFINITY;
  });
}

/**
 * @param {HTMLButtonElement} button
 * @param {Switch} keys
 */
function hintFor(button, { on, hasPad }) {
  if (button.disabled) return "";
  if (!on) return matchMedia("(pointer: coarse)").matches ? "Off. Tap to get keys." : "Off. Click to use your keys.";
  if (hasPad) return "On. Use the keys below.";
  return button.matches(":focus")
    ? "Keys go to the game. Escape gives them back."
    : `On, but keys go to ${pageName()}. Click to play.`;
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {View}
 */
export function mountKeyboard(parent, id, transport) {
  const root = parent.appendChild(document.createElement("div"));
  root.className = "gamebook-keyboard";
  const button = root.appendChild(document.createElement("button"));
  button.type = "button";
  button.textContent = "Keyboard";
  const hint = root.appendChild(document.createElement("span"));

  const keys = switches.get(id) ?? new Switch(id);
  let whileTaking = new AbortController();
  function refresh() {
    whileTaking.abort();
    whileTaking = new AbortController();
    if (keys.on && !keys.hasPad && button.matches(":focus")) showKeysSign(button, whileTaking.signal);
    button.setAttribute("aria-pressed", String(keys.on));
    if (keys.on) button.dataset.lmSuppressShortcuts = "true";
    else delete button.dataset.lmSuppressShortcuts;
    hint.textContent = hintFor(button, keys);
  }
  const view = { transport, button, refresh };
  keys.views.add(view);
  if (!switches.has(id)) {
    switches.set(id, keys);
    keys.send({ type: "off" }); // The page before a reload may not have got this out.
  }
  listenForKeys(button, keys);
  listenForClicks(button, keys);
  button.addEventListener("focus", refresh);
  button.addEventListener("blur", refresh);
  refresh();
  const leaveInUse = succeed(root, id, () => {
    keys.turnOn();
    if (document.activeElement === document.body) button.focus({ preventScroll: true });
  });

  return {
    end() {
      keys.turnOff();
      button.disabled = true;
      refresh();
    },
    remove() {
      if (button.matches(":focus")) keys.releaseAll();
      if (keys.views.size === 1) {
        if (keys.on) leaveInUse();
        keys.turnOff();
        switches.delete(id);
      }
      keys.views.delete(view);
      whileTaking.abort();
      root.remove();
    },
  };
}
