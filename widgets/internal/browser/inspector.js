// The view of an inspector: the rows of a state, of which some fold and some are numbers to edit.

/** @import { Transport, View } from "./transport.js" */
import { arrange } from "./layout.js";

/** @typedef {{id: string, depth: number, name: string, text: string, folds?: boolean, isOpen?: boolean, isNumber?: boolean}} Row */

/** @param {Row} row @param {Transport} transport */
function newRow({ id, depth, name, folds, isNumber }, transport) {
  const element = document.createElement("div");
  element.style.paddingLeft = `${1.2 * depth}em`;
  const label = element.appendChild(Object.assign(document.createElement(folds ? "button" : "span"), { textContent: name }));
  const value = element.appendChild(document.createElement(isNumber ? "input" : "span"));
  if (folds) label.addEventListener("click", () => transport.send({ type: "click", name: id }));
  let latest = "";
  if (value instanceof HTMLInputElement) {
    Object.assign(value, { ariaLabel: name, maxLength: 40, spellcheck: false });
    value.addEventListener("focus", () => value.select());
    value.addEventListener("change", () => transport.send({ type: "change", name: id, value: value.value }));
    value.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") value.value = latest;
      if (key === "Enter" || key === "Escape") value.blur();
    });
    value.addEventListener("blur", () => {
      value.value = latest;
    });
  }
  /** @param {Row} row */
  function show({ text, isOpen }) {
    latest = text;
    if (folds) label.ariaExpanded = String(Boolean(isOpen));
    if (value instanceof HTMLInputElement) {
      if (document.activeElement !== value) value.value = text; // It stands still while it is being edited.
    } else if (value.textContent !== text) {
      value.textContent = text;
    }
  }
  return { element, show };
}

/**
 * @param {HTMLElement} parent
 * @param {Transport} transport
 * @returns {View}
 */
export function mountInspector(parent, transport) {
  const root = parent.appendChild(Object.assign(document.createElement("fieldset"), { className: "gamebook-inspector", ariaLabel: "State" }));
  root.dataset.lmSuppressShortcuts = "true";
  root.addEventListener("keydown", (event) => event.shiftKey || event.stopPropagation());
  const alert = Object.assign(document.createElement("div"), { role: "alert" });
  /** @type {Map<string, ReturnType<typeof newRow>>} */
  let views = new Map();
  return {
    /** @param {{rows: Row[] | null, problem: string}} state */
    show({ rows, problem }) {
      const old = views;
      views = new Map();
      for (const row of rows ?? []) {
        const key = `${row.id} ${row.folds} ${row.isNumber}`;
        const view = old.get(key) ?? newRow(row, transport);
        view.show(row);
        views.set(key, view);
      }
      if (alert.textContent !== problem) alert.textContent = problem;
      arrange(root, [...[...views.values()].map(({ element }) => element), alert]);
    },
    end() {
      root.disabled = true;
    },
    remove: () => root.remove(),
  };
}
