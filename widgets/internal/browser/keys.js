// Decides which keys on a keyboard's button are the game's, and which the page's.

/** @import { Switch } from "./keyboard.js" */

/** Shift or Alt counts as a game's key once it has been down this long, and Enter has not followed. */
const chordMs = 500;

let isInNotebook = false;

/** Says that Enter with Shift or Alt means something to the page. */
export function shareKeysWithNotebook() {
  isInNotebook = true;
}

/** What a sentence calls the owner of the keys that no game takes. */
export const pageName = () => (isInNotebook ? "the notebook" : "the page");

/**
 * Reports whether a key is left to the page and the browser, so that nobody is trapped.
 * @param {KeyboardEvent} event
 */
function isForPage({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const runsCell = isInNotebook && key === "Enter" && (shiftKey || altKey);
  return key === "Tab" || /^F\d+$/.test(key) || ctrlKey || metaKey || runsCell;
}

/** @param {HTMLElement} button */
function giveKeysBack(button) {
  const around = /** @type {HTMLElement | null | undefined} */ (button.parentElement?.closest(".jp-Cell, .gamebook-pin"));
  button.blur();
  around?.focus({ preventScroll: true });
}

/**
 * @param {HTMLButtonElement} button
 * @param {Switch} keys
 */
export function listenForKeys(button, keys) {
  /** A key that is down, and may yet turn out to begin Shift+Enter. @type {KeyboardEvent | undefined} */
  let modifier;
  let timer = 0;

  /** @param {boolean} isForGame */
  function settle(isForGame) {
    clearTimeout(timer);
    if (modifier && isForGame) keys.press(modifier);
    modifier = undefined;
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    settle(true);
    const isPlaying = keys.held.size > 0 || keys.padKeys.includes(event.key);
    if (isInNotebook && !isPlaying && (event.key === "Shift" || event.key === "Alt")) {
      modifier = event;
      timer = setTimeout(settle, chordMs, true);
    } else {
      keys.press(event);
    }
  }

  button.addEventListener("keydown", (event) => {
    if (!keys.on) {
      // These click the button, unless JupyterLab gets them first.
      const activates = event.key === " " || event.key === "Enter";
      if (activates && !event.shiftKey && !isForPage(event)) event.stopPropagation();
      return;
    }
    // macOS sends no keyup while Command is down.
    if (event.metaKey) keys.releaseAll();
    if (isForPage(event)) {
      settle(false);
      // JupyterLab then leaves the game's cell alone.
      if (event.key === "Enter" && event.shiftKey) event.preventDefault();
      delete button.dataset.lmSuppressShortcuts;
      return;
    }
    button.dataset.lmSuppressShortcuts = "true";
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") giveKeysBack(button);
    else if (!event.repeat) press(event);
  });
  button.addEventListener("keypress", (event) => keys.on && event.preventDefault()); // Or Alt+Enter would click the button.
  button.addEventListener("keyup", (event) => {
    if (!keys.on) return;
    event.preventDefault(); // Or a space would click the button.
    event.stopPropagation();
    if (event.code === modifier?.code) settle(true);
    keys.release(event);
  });
  button.addEventListener("blur", () => {
    settle(false);
    keys.releaseAll();
    if (keys.on) keys.send({ type: "blur" });
  });
}
