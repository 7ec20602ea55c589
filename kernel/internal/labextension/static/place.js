// Decides where a notebook is scrolled to: after Shift+Enter, after a reload, and in a second tab.

/** @import { Panel } from "./jupyter.js" */
import { cellByID, ranHere, recall, remember } from "./jupyter.js";
import { goTo, placeOf, returnTo, revealOutput } from "./scroll.js";

/** A link to this and a cell's id opens a second tab at that cell's output. */
const secondTab = "#second-tab=";

/** A link to this and a cell's id selects that cell. JupyterLab itself follows it only from another notebook. */
const sameTab = "#cell-id=";

/** Read at once, since JupyterLab rewrites the address as it starts. */
let openedAt = location.hash.startsWith(secondTab) ? decodeURIComponent(location.hash.slice(secondTab.length)) : undefined;

const outputKinds = ["stream", "display_data", "execute_result", "error"];
const rememberMs = 250;

/**
 * JupyterLab scrolls to the next cell before there is any output, which then lies out of view.
 * @param {Panel} panel
 */
function revealNewOutput(panel) {
  const notebook = panel.content;
  /** The request whose output is still to be revealed. @type {string | undefined} */
  let awaited;
  for (const type of ["wheel", "pointerdown", "touchstart"]) {
    panel.node.addEventListener(type, () => (awaited = undefined), { capture: true, passive: true });
  }
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const cell = message.metadata.gamebook && cellByID(panel, message.metadata.gamebook.cell);
    if (!cell || !ranHere(cell, message)) return;
    const kind = message.header.msg_type;
    if (kind === "execute_input") awaited = message.parent_header.msg_id;
    else if (kind === "status") awaited = undefined;
    const hasMovedOn = notebook.widgets[notebook.activeCellIndex - 1] === cell;
    if (hasMovedOn && awaited === message.parent_header.msg_id && outputKinds.includes(kind)) revealOutput(notebook, cell);
  });
}

/** @param {Panel} panel */
function followLinks(panel) {
  /** @param {MouseEvent} event */
  function follow(event) {
    const hash = (event.target instanceof Element && event.target.closest("a")?.getAttribute("href")) || "";
    const cell = hash.startsWith(sameTab) && cellByID(panel, decodeURIComponent(hash.slice(sameTab.length)));
    if (!cell && !hash.startsWith(secondTab)) return;
    event.preventDefault();
    event.stopPropagation();
    if (cell) goTo(panel, cell);
    else openTab(hash);
  }

  /** @param {string} hash */
  function openTab(hash) {
    // In JupyterLab, a second tab has a workspace of its own, and only the address tells it what to open.
    const { treeUrl, notebookPage } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
    const path = panel.context.path.replace(/^RTC:/, "").split("/").map(encodeURIComponent).join("/");
    open(new URL(notebookPage ? hash : `${treeUrl}/${path}${hash}`, location.href), "_blank", "noopener");
  }
  panel.content.node.addEventListener("click", follow, { capture: true });
}

/** @param {Panel} panel */
export async function keepPlace(panel) {
  revealNewOutput(panel);
  followLinks(panel);
  await panel.revealed;
  const notebook = panel.content;
  const key = () => `place ${panel.context.path}`;
  const own = recall(sessionStorage, key());
  const game = own ? undefined : cellByID(panel, openedAt);
  // A new tab starts where another one is.
  const place = own ?? recall(localStorage, key());
  if (game) {
    openedAt = undefined;
    notebook.activeCellIndex = Math.min(notebook.widgets.indexOf(game) + 1, notebook.widgets.length - 1);
    revealOutput(notebook, game);
  } else if (place) {
    const selected = cellByID(panel, place.selected);
    if (selected) notebook.activeCellIndex = notebook.widgets.indexOf(selected);
    returnTo(panel, place);
  }

  let timer = 0;
  function save() {
    timer = 0;
    const now = panel.node.isConnected && placeOf(notebook);
    for (const storage of now ? [sessionStorage, localStorage] : []) remember(storage, key(), { ...now, selected: notebook.activeCell?.model.id });
  }
  notebook.outerNode.addEventListener("scroll", () => (timer ||= setTimeout(save, rememberMs)), { passive: true });
  addEventListener("pagehide", save);
}
