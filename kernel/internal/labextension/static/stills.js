// A saved picture comes alive only if the cells before it have run too.

/** @import { Execute, Panel } from "./jupyter.js" */
import { cellAround } from "./jupyter.js";

/**
 * Works the button under each saved picture.
 * @param {Panel} panel
 * @param {Execute} execute
 */
export function runUpToStills(panel, execute) {
  const notebook = panel.content;
  notebook.node.addEventListener("click", ({ target }) => {
    const cell = target instanceof Element && target.matches(".gamebook-still-hint > button") && cellAround(panel, target);
    if (!cell) return;
    notebook.deselectAll();
    notebook.activeCellIndex = 0;
    notebook.extendContiguousSelectionTo(notebook.widgets.indexOf(cell));
    execute("notebook:run-cell");
    notebook.deselectAll();
  });
}
