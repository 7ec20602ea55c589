// Shows the sections and widgets of a page, whatever connects it to its game.

/** @import { FromHost, Part, ToHost } from "./transport.js" */
/** @import { Listener } from "./socket.js" */
import { arrange } from "./layout.js";
import { showViews } from "./pageviews.js";
import { mount } from "./widget.js";

/**
 * One thing on the page: a live widget, or a part that stands still. Its role is for the style sheet.
 * @typedef {{role: string, widget?: string, part?: Part}} Item
 */

/**
 * Each message replaces all that the last of its type and id said.
 * @typedef {{type: "layout", title: string, banner: string, sections: string[], games?: string[]}
 *   | {type: "section", id: string, items: Item[]}
 *   | {type: "widget", id: string, message: FromHost}
 *   | {type: "beat"}} FromServer
 */

/**
 * An item on the page.
 * @typedef {object} Shown
 * @property {Item} item
 * @property {HTMLElement} element
 * @property {((message: FromHost) => void)[]} listeners
 * @property {ReturnType<typeof mount>} view
 */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const banner = /** @type {HTMLElement} */ (document.querySelector("#banner"));
const refreshViews = showViews(main);

/** @type {Map<string, {element: HTMLElement, shown: Shown[]}>} */
const sections = new Map();
/** The newest message of each widget, for a view that comes later. @type {Map<string, FromHost>} */
const newest = new Map();
let news = "";
let trouble = "";
let stills = 0;
/** @type {(widget: string, message: ToHost) => void} */
let send = () => {};

const allShown = () => [...sections.values()].flatMap((section) => section.shown);

function showBanner() {
  banner.textContent = trouble || news;
}

/** @param {Shown} shown @param {FromHost | undefined} message */
function deliver(shown, message) {
  for (const listener of shown.listeners) if (message) listener(message);
}

/** @param {Item} item @returns {Shown} */
function show(item) {
  const element = document.createElement("div");
  const { widget } = item;
  /** @type {Shown["listeners"]} */
  const listeners = [];
  const view = mount(element, widget ?? `still-${++stills}`, {
    send: (message) => widget && send(widget, message),
    listen: (listener) => listeners.push(listener),
  });
  const shown = { item, element, listeners, view };
  if (widget) deliver(shown, newest.get(widget));
  return shown;
}

/** Keeps the views that can stay, and with them focus and keys. @param {string} id @param {Item[]} items */
function fill(id, items) {
  const section = sections.get(id);
  if (!section) return;
  const spare = section.shown;
  section.shown = items.map((item) => {
    const i = spare.findIndex((old) => old.item.widget === item.widget);
    const shown = i < 0 ? show(item) : spare.splice(i, 1)[0];
    shown.item = item;
    shown.element.className = item.role;
    if (item.part) deliver(shown, { type: "picture", parts: [item.part] });
    return shown;
  });
  for (const old of spare) old.view.remove();
  arrange(section.element, section.shown.map((shown) => shown.element));
}

/** @param {string[]} ids @param {string[]} games those of them that are shown first */
function layOut(ids, games) {
  for (const id of sections.keys()) {
    if (ids.includes(id)) continue;
    fill(id, []);
    sections.delete(id);
  }
  const elements = ids.map((id) => {
    const section = sections.get(id) ?? { element: document.createElement("section"), shown: [] };
    section.element.dataset.section = id;
    section.element.classList.toggle("game", games.includes(id));
    sections.set(id, section);
    return section.element;
  });
  arrange(main, elements);
}

/** @param {FromServer} message */
function receive(message) {
  if (message.type === "widget") {
    newest.set(message.id, message.message);
    for (const shown of allShown()) if (shown.item.widget === message.id) deliver(shown, message.message);
  } else if (message.type === "section") {
    fill(message.id, message.items);
  } else if (message.type === "layout") {
    document.title = message.title;
    news = message.banner;
    showBanner();
    layOut(message.sections, message.games ?? []);
    refreshViews();
  }
}

/**
 * Runs the page. It must be called only once.
 * @param {(listener: Listener) => typeof send} connect as that of socket.js
 */
export function runPage(connect) {
  send = connect({
    receive,
    status(text) {
      trouble = text;
      main.toggleAttribute("data-cut-off", text !== "");
      showBanner();
    },
    end(reason) {
      trouble = reason;
      main.removeAttribute("data-cut-off"); // Views that have ended fade by themselves.
      showBanner();
      for (const { item, view } of allShown()) if (item.widget) view.end("");
    },
  });
}
