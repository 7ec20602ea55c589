// Gives a page's game the keys at the first press. Not sooner, since a keyboard that is on may take a seat.

import { pressKeyboardIn } from "./keyboard.js";

/** These are the browser's, or may begin one of its shortcuts. */
const notForGames = /^(Tab|Escape|Shift|Control|Alt|Meta|F\d+)$/;

/**
 * Reports whether what has the focus needs a key for itself.
 * @param {KeyboardEvent} event
 */
function isTaken({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches('input:not([type="checkbox"]), select, .gamebook-keyboard > [aria-pressed="true"]')) return true;
  return (key === " " || key === "Enter") && target.matches("a, button, input, summary, [data-label]");
}

/** @param {HTMLElement} main */
export function passKeysToGame(main) {
  // Escape gives the keys back to the page, until the next click.
  let isDeclined = false;
  addEventListener("pointerdown", () => {
    isDeclined = false;
  }, { capture: true });
  addEventListener("keydown", (event) => {
    if (document.body.dataset.view !== "game" || !event.isTrusted) return;
    if (event.key === "Escape" && isTaken(event) && !document.fullscreenElement) isDeclined = true;
    if (isDeclined || event.ctrlKey || event.metaKey || event.altKey || notForGames.test(event.key) || isTaken(event)) return;
    if (!pressKeyboardIn([...main.querySelectorAll(".game")], event)) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}
