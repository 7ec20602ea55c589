// JupyterLab shows a cell's output only in the page that ran it. This takes over the output of
// pages that have gone, as after a reload. The kernel's side is backlog.go in package jupyter.

/** @import { Cell, Kernel, Message, Panel } from "./jupyter.js" */
import { cellByID, kernelOf, ranHere, recall, remember } from "./jupyter.js";

/** @typedef {{cell: string, serial: number, kind: string, content: any}} Kept */

/** Time for the other tabs of a shared notebook to say that they are there. */
const greetingMs = 1000;
const maxEndedSessions = 50;

/** @param {Cell | undefined} cell @param {string} kind @param {any} content */
function show(cell, kind, content) {
  const outputs = cell?.model.outputs;
  if (!cell || !outputs) return;
  const { transient: _, ...output } = content;
  if (kind === "execute_input") {
    outputs.clear();
    cell.model.executionCount = content.execution_count;
  } else if (kind === "status") {
    cell.model.executionState = content.execution_state;
  } else if (kind === "clear_output") {
    outputs.clear(content.wait);
  } else if (kind === "update_display_data") {
    for (let i = 0; i < outputs.length; i++) {
      if (outputs.get(i).metadata.gamebook?.display === content.metadata.gamebook.display) outputs.set(i, { ...output, output_type: "display_data" });
    }
  } else {
    outputs.add({ ...output, output_type: kind });
  }
}

/**
 * Returns the other tabs that write to the same document. A tab that has gone can stay listed for half a minute.
 * @param {Panel} panel
 */
function peersOf(panel) {
  const { awareness } = panel.model.sharedModel;
  /** @type {string[]} */
  const ended = recall(localStorage, "ended") ?? [];
  return [...awareness.getStates()].flatMap(([id, { gamebook }]) =>
    gamebook && id !== awareness.clientID && !ended.includes(gamebook.session) ? [{ isSenior: id < awareness.clientID, ...gamebook }] : [],
  );
}

/** @param {Kernel} kernel @param {number | null} after @returns {Promise<{messages?: Kept[], serial?: number}>} */
function askBacklog(kernel, after) {
  return new Promise((resolve) => {
    const comm = kernel.createComm("gamebook.backlog");
    comm.onClose = (message) => resolve(message.content.data);
    comm.open({ after });
  });
}

/** @param {Panel} panel */
export function adoptOutput(panel) {
  const { sharedModel, collaborative } = panel.model;
  /** @type {Kernel | undefined} */
  let kernel;
  /** The serial up to which all has been shown, here or elsewhere. @type {number | null} */
  let shown = null;
  /** What comes while the backlog is asked for. @type {Message[] | undefined} */
  let waiting;
  /** Requests of other tabs that have a document of their own. @type {Set<string | undefined>} */
  const foreign = new Set();

  /** @param {Message} message */
  function receive(message) {
    const address = message.metadata.gamebook;
    const cell = address && cellByID(panel, address.cell);
    if (!cell) return;
    const { msg_id: request, session } = message.parent_header;
    const isOwn = ranHere(cell, message);
    if (waiting && !isOwn) {
      waiting.push(message);
      return;
    }
    shown = Math.max(shown ?? 0, address.serial);
    if (isOwn) return;
    if (!collaborative && message.header.msg_type === "execute_input") foreign.add(request);
    const isTaken = session !== kernel?.clientId && peersOf(panel).some((peer) => peer.isSenior || peer.session === session);
    // The tab that ran the cell may go before it has passed on the end.
    if ((!isTaken || message.header.msg_type === "status") && !foreign.has(request)) show(cell, message.header.msg_type, message.content);
  }

  const greet = () => sharedModel.awareness.setLocalStateField("gamebook", kernel && { session: kernel.clientId });

  function leave() {
    if (!kernel) return;
    remember(localStorage, "ended", [...(recall(localStorage, "ended") ?? []), kernel.clientId].slice(-maxEndedSessions));
    if (shown !== null) remember(localStorage, `shown ${panel.context.path}`, { kernel: kernel.id, shown });
  }

  async function join() {
    const next = kernelOf(panel);
    if (next === kernel) return;
    kernel = next;
    greet();
    if (!next) return;
    const left = recall(localStorage, `shown ${panel.context.path}`);
    remember(localStorage, `shown ${panel.context.path}`, null);
    waiting = [];
    if (collaborative) await new Promise((resolve) => setTimeout(resolve, greetingMs));
    const after = left?.kernel === next.id && peersOf(panel).length === 0 ? left.shown : null;
    const { messages = [], serial = 0 } = await askBacklog(next, after);
    const since = waiting ?? [];
    waiting = undefined;
    const firstHeard = since[0]?.metadata.gamebook?.serial ?? Number.POSITIVE_INFINITY;
    for (const kept of messages) {
      const cell = cellByID(panel, kept.cell);
      if (kept.serial < firstHeard && !cell?.outputArea?.future) show(cell, kept.kind, kept.content);
    }
    since.forEach(receive);
    shown = Math.max(shown ?? 0, serial);
  }

  sharedModel.awareness.on("change", ({ added }) => added.length > 0 && greet());
  panel.sessionContext.iopubMessage.connect((_, message) => receive(message));
  panel.sessionContext.kernelChanged.connect(join);
  panel.disposed.connect(() => {
    leave();
    kernel = undefined;
  });
  addEventListener("pagehide", leave);
  join();
}

/**
 * Takes away the input box of a cell that has ended, which JupyterLab leaves.
 * @param {Panel} panel
 */
export function removeDeadPrompts(panel) {
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const cell = message.header.msg_type === "status" && cellByID(panel, message.metadata.gamebook?.cell);
    const prompts = cell ? (cell.outputArea?.widgets ?? []).filter(({ node }) => node.querySelector(".jp-Stdin")) : [];
    const hadFocus = prompts.some(({ node }) => node.contains(document.activeElement));
    for (const prompt of prompts) prompt.dispose();
    const kernel = kernelOf(panel);
    if (kernel && prompts.length > 0) kernel.hasPendingInput = false;
    if (hadFocus) panel.content.activate();
  });
}
