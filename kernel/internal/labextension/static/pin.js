// Keeps one cell's output in sight while the user works elsewhere in the notebook.

/** @import { Cell, Panel, Widget } from "./jupyter.js" */
import { cellByID, recall, remember } from "./jupyter.js";
import { placeOf, returnTo, revealOutput, revealProseAfter } from "./scroll.js";

/** @typedef {"docked" | "top left" | "top right" | "bottom left" | "bottom right"} Position */

/** A narrower notebook has no room beside it. */
const dockPixels = 900;

/** @param {string} text @param {() => void} act */
function button(text, act) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  element.addEventListener("click", act);
  // The keys stay where they are, with the game or with the code.
  element.addEventListener("mousedown", (event) => {
    event.preventDefault();
    event.stopPropagation();
  });
  element.addEventListener("keydown", (event) => (event.key === "Enter" || event.key === " ") && event.stopPropagation());
  return element;
}

/**
 * Lets a box be dragged by its bar, and tells in which corner of its parent it was dropped.
 * @param {HTMLElement} box
 * @param {HTMLElement} bar
 * @param {(corner: Position) => void} dropped
 */
function dragToCorners(box, bar, dropped) {
  bar.addEventListener("pointerdown", (down) => {
    if (down.target instanceof HTMLButtonElement || box.dataset.position === "docked") return;
    down.preventDefault();
    bar.setPointerCapture(down.pointerId);
    bar.onpointermove = (move) => {
      box.style.translate = `${move.clientX - down.clientX}px ${move.clientY - down.clientY}px`;
    };
    bar.onlostpointercapture = () => {
      const own = box.getBoundingClientRect();
      const around = box.parentElement?.getBoundingClientRect() ?? own;
      bar.onpointermove = null;
      box.style.translate = "";
      dropped(`${own.top + own.bottom < around.top + around.bottom ? "top" : "bottom"} ${own.left + own.right < around.left + around.right ? "left" : "right"}`);
    };
  });
}

/**
 * Puts a Pin button by each live output.
 * @param {Panel} panel
 */
export function offerPin(panel) {
  const notebook = panel.content;
  const box = Object.assign(document.createElement("aside"), { className: "gamebook-pin", ariaLabel: "Pinned output", tabIndex: -1 });
  const bar = box.appendChild(document.createElement("header"));
  const body = box.appendChild(document.createElement("div"));
  const dock = button("", () => move(box.dataset.position === "docked" ? "bottom right" : "docked"));
  bar.append(button("Go to cell", goToPinned), dock, button("Unpin", () => pin(undefined)));
  /** @type {Cell | undefined} */
  let pinned;
  /** Another view of the pinned cell's outputs, which therefore follows each run. @type {Widget | undefined} */
  let view;
  /** @type {WeakMap<Cell, HTMLElement>} */
  const buttons = new WeakMap();

  /** Selects the cell after it, so that Shift+Enter goes on from there and leaves the game alone. */
  function goToPinned() {
    if (!pinned) return;
    notebook.deselectAll();
    notebook.activeCellIndex = notebook.widgets.indexOf(pinned) + 1;
    notebook.activeCell?.node.focus({ preventScroll: true });
    revealOutput(notebook, pinned);
  }

  /** @param {Position | undefined} position none while nothing is pinned */
  function move(position) {
    const place = placeOf(notebook);
    if (position) {
      box.dataset.position = position;
      remember(localStorage, "pin position", position);
    }
    dock.textContent = position === "docked" ? "Float" : "Dock";
    const wasDocked = panel.node.classList.contains("gamebook-docked");
    if (panel.node.classList.toggle("gamebook-docked", position === "docked") !== wasDocked && place) returnTo(panel, place);
  }

  /** @param {Cell | undefined} cell */
  function pin(cell) {
    const old = view;
    pinned = cell;
    view = cell?.cloneOutputArea?.();
    remember(sessionStorage, `pin ${panel.context.path}`, cell?.model.id ?? null);
    if (cell && view) {
      box.dataset.cell = cell.model.id;
      panel.node.append(box);
      /** @type {{attach: (widget: Widget, host: HTMLElement) => void}} */ (/** @type {unknown} */ (view.constructor)).attach(view, body);
    }
    old?.dispose();
    if (!view) box.remove();
    const hasRoom = panel.node.offsetWidth >= dockPixels;
    const chosen = recall(localStorage, "pin position") ?? "docked";
    move(view && (chosen === "docked" && !hasRoom ? "bottom right" : chosen));
    refreshButtons();
  }

  /** @param {Cell} cell */
  function toggle(cell) {
    pin(cell === pinned ? undefined : cell);
    if (pinned) revealProseAfter(notebook, cell);
  }

  function refreshButtons() {
    for (const cell of notebook.widgets) {
      if (!cell.cloneOutputArea) continue;
      const element = buttons.get(cell) ?? button("", () => toggle(cell));
      if (!buttons.has(cell)) cell.ready.then(() => cell.node.querySelector(".jp-Cell-outputWrapper")?.append(element));
      buttons.set(cell, element);
      element.className = "gamebook-pin-button";
      element.textContent = cell === pinned ? "Unpin" : "Pin";
    }
  }

  dragToCorners(box, bar, move);
  // Escape on a keyboard ends here, and the notebook is where the keys belong.
  box.addEventListener("focus", () => notebook.activeCell?.node.focus({ preventScroll: true }));
  new ResizeObserver(() => box.style.setProperty("--top", `${notebook.node.offsetTop}px`)).observe(notebook.node);
  // A cell that is moved is made anew, with the same id.
  panel.model.cells.changed.connect(() =>
    queueMicrotask(() => {
      const now = cellByID(panel, pinned?.model.id);
      if (now === pinned) refreshButtons();
      else pin(now);
    }),
  );
  refreshButtons();
  // A view that is made before the widget manager, which waits for the same, never shows a widget.
  const last = recall(sessionStorage, `pin ${panel.context.path}`);
  Promise.all([panel.revealed, panel.sessionContext.ready]).then(() => setTimeout(() => pinned || pin(cellByID(panel, last))));
}
