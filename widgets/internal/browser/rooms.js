// The views of a hall: its unseen door, its entrance, and the exit of a room.

/** @import { Transport, View } from "./transport.js" */
import { keepAlive } from "./heartbeat.js";
import { isPlayPage, recall, remember } from "./origin.js";

/**
 * What the host says of an entrance or an exit.
 * @typedef {object} Sign
 * @property {string} [code]
 * @property {string} [problem]
 * @property {boolean} [retries] the host is still trying to get the tab into its room
 * @property {boolean} [solo]
 * @property {{code: string, tabs: number}[]} [rooms]
 * @property {number} [more]
 */

/** The controls of one hall have its name as their setting. @param {string} id */
const keyOf = (id) => `room ${id.split("-")[2]}`;

const invitation = () => (isPlayPage && location.hash.match(/^#room=([\w-]{1,32})$/)?.[1]) || "";

/** @param {string} code */
function invite(code) {
  if (isPlayPage && (code || invitation())) history.replaceState(null, "", code ? `#room=${code}` : location.pathname);
}

/** Of several halls on a page, the address is for the first. @type {string[]} */
const halls = [];

/** Puts the tab's room back in the address, after that has named something else. */
export function inviteAgain() {
  if (halls.length > 0) invite(recall(halls[0]) ?? "");
}

/**
 * Notes where the tab is, or wants to be, for a reload or a new connection.
 * @param {string} id
 * @param {string} code
 */
function wish(id, code) {
  remember(keyOf(id), code);
  if (halls[0] === keyOf(id)) invite(code);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {HTMLElement} parent
 * @param {K} tag
 * @param {object} [properties]
 * @returns {HTMLElementTagNameMap[K]}
 */
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

/**
 * @param {HTMLElement} parent
 * @param {string} textContent
 * @param {() => void} onclick
 */
const addButton = (parent, textContent, onclick) => add(parent, "button", { type: "button", className: "gamebook-button", textContent, onclick });

/** @param {HTMLElement} root */
function disable(root) {
  for (const control of root.querySelectorAll("button, input")) control.toggleAttribute("disabled", true);
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {View}
 */
export function mountDoor(parent, id, transport) {
  const key = keyOf(id);
  parent.hidden = true;
  halls.push(key);
  const shown = new AbortController();
  const { signal } = shown;
  const invited = () => (halls[0] === key ? invitation() : "");
  const beat = () => transport.send({ type: "on", value: invited() || (recall(key) ?? ""), hidden: document.hidden });
  const leave = () => transport.send({ type: "off" });
  keepAlive(beat, leave, signal);
  addEventListener("pageshow", beat, { signal });
  addEventListener("hashchange", () => invited() && transport.send({ type: "submit", value: invited() }), { signal });
  beat();
  return {
    end: () => shown.abort(),
    remove() {
      shown.abort();
      halls.splice(halls.lastIndexOf(key), 1);
      if (!halls.includes(key)) leave();
    },
  };
}

/** What was last typed, as a wrong code brings another entrance. */
let typed = "";

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {View}
 */
export function mountEntrance(parent, id, transport) {
  const root = add(parent, "div", { className: "gamebook-entrance" });
  const form = add(root, "form");
  addButton(form, "New room", () => transport.send({ type: "click" })).dataset.main = "";
  const pair = add(form, "span");
  const field = add(add(pair, "span", { className: "gamebook-field" }), "input", {
    placeholder: "Room code", ariaLabel: "Room code", maxLength: 32, autocomplete: "off", autocapitalize: "characters", spellcheck: false,
  });
  field.dataset.lmSuppressShortcuts = "true";
  add(pair, "button", { className: "gamebook-button", textContent: "Enter" });
  const problem = add(root, "p", { role: "alert" });
  const list = add(root, "div");

  /** @param {string} code */
  function enter(code) {
    remember(keyOf(id), code);
    transport.send({ type: "submit", value: code });
  }
  form.addEventListener("keydown", (event) => event.stopPropagation());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    typed = field.value.trim();
    if (typed) enter(typed);
    else field.focus();
  });

  let drawn = "";
  return {
    /** @param {Sign} sign */
    show(sign) {
      if (drawn === JSON.stringify(sign)) return;
      drawn = JSON.stringify(sign);
      form.hidden = Boolean(sign.solo || sign.retries);
      problem.textContent = sign.problem ?? "";
      if (sign.problem && !sign.retries) {
        wish(id, "");
        field.value = typed;
        if (typed) queueMicrotask(() => field.focus());
      }
      list.replaceChildren();
      for (const { code, tabs } of sign.rooms ?? []) {
        const row = add(list, "div");
        add(row, "code", { textContent: spaced(code) });
        add(row, "span", { textContent: tabs ? `${tabs} here` : "asleep" });
        addButton(row, "Watch", () => enter(code));
      }
      if (sign.more) add(list, "div", { textContent: `and ${sign.more} more` });
    },
    end: () => disable(root),
    remove: () => root.remove(),
  };
}

/** @param {string} code */
const spaced = (code) => code.replace(/.{4}(?=.)/g, "$& ");

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {View}
 */
export function mountExit(parent, id, transport) {
  const root = add(parent, "div", { className: "gamebook-exit" });
  const name = add(add(root, "span", { textContent: "Room " }), "code");
  addButton(root, "Leave room", () => {
    wish(id, "");
    transport.send({ type: "cancel" });
  });
  typed = "";
  return {
    /** @param {Sign} sign */
    show({ code = "" }) {
      if (name.textContent) return;
      name.textContent = spaced(code);
      wish(id, code);
    },
    end: () => disable(root),
    remove: () => root.remove(),
  };
}
