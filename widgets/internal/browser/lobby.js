// The view of a lobby: a name, and a button that joins and leaves.

/** @import { Transport, View } from "./transport.js" */
import { succeed } from "./handover.js";
import { keepAlive } from "./heartbeat.js";
import { recall, remember } from "./origin.js";

const doubleTapMs = 500;

/** A lobby in a room has a name as its setting, which outlasts its id. @param {string} id */
const keyOf = (id) => `joined ${id.split("-")[2] || id}`;

const ownName = () => recall("name") ?? "";

/**
 * Lets a double click or tap count once, since its second half would undo the first.
 * @param {HTMLButtonElement} button
 */
function ignoreSecondClicks(button) {
  let byTouch = false;
  let tappedAt = Number.NEGATIVE_INFINITY;
  // Not every browser counts taps in `detail`.
  const isSecond = (/** @type {MouseEvent} */ event) =>
    byTouch ? event.detail > 0 && event.timeStamp - tappedAt < doubleTapMs : event.detail > 1;
  button.addEventListener("pointerdown", ({ pointerType }) => {
    byTouch = pointerType !== "mouse";
  });
  button.addEventListener("mousedown", (event) => isSecond(event) && event.preventDefault()); // It would take the keys.
  button.addEventListener("click", (event) => {
    if (isSecond(event)) event.preventDefault();
    else tappedAt = byTouch ? event.timeStamp : Number.NEGATIVE_INFINITY;
  });
}

/**
 * The views of each lobby in this tab, by what refreshes them.
 * @type {Map<string, Set<() => void>>}
 */
const views = new Map();

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @param {(near: Element, on: boolean) => void} turnKeyboard
 * @returns {View}
 */
export function mountLobby(parent, id, transport, turnKeyboard) {
  const form = parent.appendChild(document.createElement("form"));
  form.className = "gamebook-lobby";
  const field = form.appendChild(document.createElement("input"));
  Object.assign(field, { placeholder: "Your name", ariaLabel: "Your name", maxLength: 16, value: ownName() });
  field.dataset.lmSuppressShortcuts = "true";
  const button = form.appendChild(document.createElement("button"));
  ignoreSecondClicks(button);

  const isJoined = () => Boolean(recall(keyOf(id)));
  const beat = () => transport.send({ type: "on", name: ownName(), joined: isJoined(), hidden: document.hidden });
  function refresh() {
    if (isJoined()) field.value = ownName();
    field.disabled = isJoined();
    button.textContent = isJoined() ? "Leave" : "Join";
    form.toggleAttribute("data-joined", isJoined());
  }
  const siblings = views.get(id) ?? new Set();
  views.set(id, siblings.add(refresh));

  form.addEventListener("keydown", (event) => event.stopPropagation());
  /** @param {boolean} joined */
  function choose(joined) {
    remember("name", field.value);
    remember(keyOf(id), joined ? "yes" : "");
    beat();
    for (const sibling of siblings) sibling();
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    choose(!isJoined());
    turnKeyboard(form, isJoined());
  });
  // Having joined in one room says nothing of the next.
  const leaveInUse = id.endsWith("-") ? succeed(form, id, () => choose(true)) : () => {};

  const shown = new AbortController();
  let beating = new AbortController();
  function arrive() {
    beating = new AbortController();
    keepAlive(beat, depart, beating.signal);
    beat();
  }
  function depart() {
    beating.abort();
    transport.send({ type: "off" });
  }
  /** A page that went has turned its keyboard off. This waits until that is on the page too. */
  function regainKeys() {
    if (isJoined()) requestAnimationFrame(() => form.isConnected && turnKeyboard(form, true));
  }
  /** @param {PageTransitionEvent} event */
  function comeBack({ persisted }) {
    if (!persisted) return;
    arrive();
    regainKeys();
  }
  addEventListener("pageshow", comeBack, { signal: shown.signal });
  arrive();
  refresh();
  if (siblings.size === 1) regainKeys();

  return {
    end() {
      shown.abort();
      beating.abort();
      field.disabled = button.disabled = true;
    },
    remove() {
      shown.abort();
      beating.abort();
      siblings.delete(refresh);
      if (siblings.size === 0) {
        views.delete(id);
        if (isJoined()) leaveInUse();
        depart();
      }
      form.remove();
    },
  };
}
