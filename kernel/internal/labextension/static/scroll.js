// Scrolls a notebook to something that may still be growing, as outputs do while widgets load.

/** @import { Cell, Notebook, Panel } from "./jupyter.js" */
import { cellByID } from "./jupyter.js";

/** A place in a notebook: a cell, and how far its top is below the top of the window. @typedef {{cell: string, offset: number}} Place */

/** A scroll this soon after a change of size is JupyterLab's or the browser's, and not the user's. */
const settleMs = 1000;
const marginPixels = 12;
const userEvents = ["wheel", "pointerdown", "touchstart", "keydown"];

/** Ends the last hold on each notebook. @type {WeakMap<Notebook, () => void>} */
const releases = new WeakMap();

/** @param {Notebook} notebook @param {Element} element */
function distances(notebook, element) {
  const frame = notebook.outerNode.getBoundingClientRect();
  const box = element.getBoundingClientRect();
  return { belowTop: box.top - frame.top, pastBottom: box.bottom - frame.bottom };
}

/**
 * Scrolls by what `wanted` returns, now and whenever sizes change, until somebody else scrolls or the user does anything.
 * @param {Notebook} notebook
 * @param {Cell} cell
 * @param {() => number} wanted
 */
function hold(notebook, cell, wanted) {
  releases.get(notebook)?.();
  const scroller = notebook.outerNode;
  const held = new AbortController();
  let resizedAt = 0;
  let ours = 0;
  let retry = 0;
  function adjust() {
    if (held.signal.aborted) return;
    if (cell.node.offsetParent) {
      scroller.scrollTop += wanted();
    } else if (scroller.offsetParent && notebook.widgets.includes(cell)) {
      // The cell is not on the page yet, or only those in view are.
      notebook.scrollToItem(notebook.widgets.indexOf(cell));
      cancelAnimationFrame(retry);
      retry = requestAnimationFrame(adjust);
    }
    ours = scroller.scrollTop;
  }
  function resized() {
    resizedAt = performance.now();
    adjust();
  }
  const sizes = new ResizeObserver(resized);
  for (const element of [notebook.viewportNode, scroller, cell.node]) sizes.observe(element);
  function release() {
    sizes.disconnect();
    held.abort();
  }
  releases.set(notebook, release);
  const options = { capture: true, passive: true, signal: held.signal };
  for (const type of userEvents) addEventListener(type, release, options);
  function scrolled() {
    if (Math.abs(scroller.scrollTop - ours) < 1 || !cell.node.offsetParent) return;
    if (performance.now() - resizedAt < settleMs) adjust();
    else release();
  }
  scroller.addEventListener("scroll", scrolled, options);
  resized();
}

/**
 * Brings a cell's output into view, or if it is too tall, the top of a picture or the end of a text.
 * As far as there is room, so comes the prose after it, which often says what to do.
 * @param {Notebook} notebook
 * @param {Cell} cell
 */
export function revealOutput(notebook, cell) {
  hold(notebook, cell, () => {
    const output = cell.outputArea?.node.offsetHeight ? cell.outputArea.node : cell.node;
    const next = notebook.widgets[notebook.widgets.indexOf(cell) + 1];
    const last = next && !next.outputArea ? next.node : output;
    const toEnd = Math.max(0, distances(notebook, last).pastBottom + marginPixels);
    const isLongText = output.offsetHeight > notebook.outerNode.clientHeight && !output.querySelector(".gamebook, img, table");
    return isLongText ? toEnd : Math.min(distances(notebook, output).belowTop - marginPixels, toEnd);
  });
}

/**
 * For a cell whose output is in sight elsewhere.
 * @param {Notebook} notebook
 * @param {Cell} cell
 */
export function revealProseAfter(notebook, cell) {
  const next = notebook.widgets[notebook.widgets.indexOf(cell) + 1];
  if (!next || next.outputArea) return;
  hold(notebook, next, () => {
    const { belowTop, pastBottom } = distances(notebook, next.node);
    return Math.min(belowTop - marginPixels, Math.max(0, pastBottom + marginPixels));
  });
}

/** @param {Notebook} notebook @returns {Place | undefined} nothing while the notebook is hidden */
export function placeOf(notebook) {
  const top = notebook.outerNode.getBoundingClientRect().top;
  const first = notebook.widgets.find(({ node }) => node.offsetParent && node.getBoundingClientRect().bottom > top);
  return first && { cell: first.model.id, offset: distances(notebook, first.node).belowTop };
}

/** @param {Panel} panel @param {Place} place */
export function returnTo(panel, place) {
  const cell = cellByID(panel, place.cell);
  if (cell) hold(panel.content, cell, () => distances(panel.content, cell.node).belowTop - place.offset);
}

/** Selects a cell, and scrolls it to the top. @param {Panel} panel @param {Cell} cell */
export function goTo(panel, cell) {
  panel.content.deselectAll();
  panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
  cell.node.focus({ preventScroll: true });
  returnTo(panel, { cell: cell.model.id, offset: marginPixels });
}
