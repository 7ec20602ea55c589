// The view of a lobby: a name, and a button that joins and leaves.

/** @import { Transport, View } from "./transport.js" */
import { succeed } from "./handover.js";
import { keepAlive } from "./heartbeat.js";
import { origin } from "./origin.js";

const storageKey = "gamebook.lobby";
const doubleTapMs = 500;

/**
 * What a reload keeps. A duplicated tab copies it too, so each lobby that was
 * joined is stored with the origin that did.
 * @type {{name: string, joined: Record<string, string>}}
 */
const kept = { name: "", joined: {} };
try {
  Object.assign(kept, JSON.parse(sessionStorage.getItem(storageKey) ?? "{}"));
} catch {
  // Storage is forbidden in some frames.
}

/** @param {string} id @param {string} name @param {boolean} joined */
function keep(id, name, joined) {
  kept.name = name;
  if (joined) kept.joined[id] = origin;
  else delete kept.joined[id];
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(kept));
  } catch {
    // Without storage a reload counts as a new tab.
  }
}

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
  Object.assign(field, { placeholder: "Your name", ariaLabel: "Your name", maxLength: 16, value: kept.name });
  field.dataset.lmSuppressShortcuts = "true";
  const button = form.appendChild(document.createElement("button"));
  ignoreSecondClicks(button);

  const isJoined = () => kept.joined[id] === origin;
  const beat = () => transport.send({ type: "on", name: kept.name, joined: isJoined(), hidden: document.hidden });
  function refresh() {
    if (isJoined()) field.value = kept.name;
    field.disabled = isJoined();
    button.textContent = isJoined() ? "Leave" : "Join";
    form.toggleAttribute("data-joined", isJoined());
  }
  const siblings = views.get(id) ?? new Set();
  views.set(id, siblings.add(refresh));

  form.addEventListener("keydown", (event) => event.stopPropagation());
  /** @param {boolean} joined */
  function choose(joined) {
    keep(id, field.value, joined);
    beat();
    for (const sibling of siblings) sibling();
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    choose(!isJoined());
    turnKeyboard(form, isJoined());
  });
  const leaveInUse = succeed(form, id, () => choose(true));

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
