// Playing selects the game's cell, so Shift+Enter would run that again and wipe the game.

/** @import { Cell, Execute, Panel } from "./jupyter.js" */
import { cellAround, cellByID } from "./jupyter.js";

/** @param {KeyboardEvent} event */
function commandFor({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (key !== "Enter") return undefined;
  if (ctrlKey || metaKey) return "notebook:run-cell";
  if (shiftKey) return "notebook:run-cell-and-select-next";
  return altKey ? "notebook:run-cell-and-insert-below" : undefined;
}

/**
 * Makes Shift+Enter only move on from a cell that was selected by playing in it. From the pinned
 * output, which lies outside the notebook, the keys that run cells reach the selected cell.
 * @param {Panel} panel
 * @param {Execute} execute
 */
export function guardGameCells(panel, execute) {
  const notebook = panel.content;
  /** The cell in whose output the user last did something, until they turn to code or another cell. @type {Cell | undefined} */
  let played;

  /** @param {Event} event */
  function notice({ type, target }) {
    if (!(target instanceof Element)) return;
    const cell = cellAround(panel, target);
    const pin = /** @type {HTMLElement | null} */ (target.closest(".gamebook-pin"));
    if (pin) played = cellByID(panel, pin.dataset.cell);
    else if (target.closest(".jp-Cell-outputWrapper")?.querySelector(".gamebook")) played = cell;
    else if (cell && (type === "pointerdown" || cell !== played || target !== cell.node)) played = undefined;
  }
  for (const type of ["pointerdown", "focusin"]) panel.node.addEventListener(type, notice, { capture: true });

  async function moveOn() {
    const isLast = notebook.activeCellIndex === notebook.widgets.length - 1;
    await execute(isLast ? "notebook:insert-cell-below" : "notebook:move-cursor-down");
    notebook.activeCell?.node.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  function intercept(event) {
    const command = commandFor(event);
    const isInPin = event.target instanceof Element && event.target.closest(".gamebook-pin");
    const onlyMoves = command === "notebook:run-cell-and-select-next" && played && played === notebook.activeCell;
    if (!command || !(isInPin || onlyMoves)) return;
    event.preventDefault();
    event.stopPropagation();
    if (onlyMoves) moveOn();
    else execute(command);
  }
  panel.node.addEventListener("keydown", intercept, { capture: true });
}
