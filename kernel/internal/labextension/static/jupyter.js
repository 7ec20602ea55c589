// What is used of JupyterLab's own objects, and the few questions that every part asks of them.

/**
 * @template Value
 * @typedef {{connect: (slot: (sender: any, value: Value) => void) => void, disconnect: (slot: (sender: any, value: Value) => void) => void}} Signal
 */

/**
 * @typedef {object} Widget
 * @property {HTMLElement} node
 * @property {() => void} dispose
 */

/**
 * @typedef {object} Outputs
 * @property {number} length
 * @property {(index: number) => {metadata: any}} get
 * @property {(output: object) => void} add
 * @property {(index: number, output: object) => void} set
 * @property {(wait?: boolean) => void} clear
 */

/**
 * Only a code cell has outputs.
 * @typedef {object} Cell
 * @property {HTMLElement} node
 * @property {Promise<void>} ready
 * @property {{id: string, outputs?: Outputs, executionCount?: number | null, executionState?: string}} model
 * @property {Widget & {widgets: Widget[], future?: {msg: Message}}} [outputArea]
 * @property {() => Widget} [cloneOutputArea]
 */

/**
 * @typedef {object} Message
 * @property {{msg_id: string, msg_type: string}} header
 * @property {{msg_id?: string, msg_type?: string, session?: string}} parent_header
 * @property {{gamebook?: {cell: string, serial: number}}} metadata
 * @property {any} content
 */

/**
 * @typedef {object} Kernel
 * @property {string} id
 * @property {string} name
 * @property {string} clientId the session of this page's messages
 * @property {boolean} hasPendingInput
 * @property {(target: string) => {open: (data: object) => void, onClose: (message: Message) => void}} createComm
 */

/**
 * Who else has the notebook open, with jupyter-collaboration.
 * @typedef {object} Awareness
 * @property {number} clientID
 * @property {() => Map<number, {gamebook?: {session: string}}>} getStates
 * @property {(field: string, value: unknown) => void} setLocalStateField
 * @property {(event: "change", listener: (change: {added: number[]}) => void) => void} on
 */

/**
 * @typedef {object} Notebook
 * @property {HTMLElement} node
 * @property {HTMLElement} outerNode what scrolls
 * @property {HTMLElement} viewportNode what holds the cells
 * @property {Cell[]} widgets
 * @property {Cell | null} activeCell
 * @property {number} activeCellIndex
 * @property {(index: number, align?: string) => Promise<void>} scrollToItem
 * @property {(index: number) => void} extendContiguousSelectionTo
 * @property {() => void} deselectAll
 * @property {() => void} activate
 */

/**
 * @typedef {object} Panel
 * @property {HTMLElement} node
 * @property {Notebook} content
 * @property {Promise<void>} revealed
 * @property {Signal<void>} disposed
 * @property {{path: string, ready: Promise<void>}} context
 * @property {{defaultKernelName: string, collaborative?: boolean, sharedModel: {awareness: Awareness}, cells: {changed: Signal<unknown>}}} model
 * @property {{ready: Promise<void>, session: {kernel: Kernel | null} | null, iopubMessage: Signal<Message>, kernelChanged: Signal<unknown>}} sessionContext
 */

/** @typedef {(command: string) => Promise<unknown>} Execute runs one of JupyterLab's commands on the notebook in front */

/** @param {Panel} panel @param {string | undefined} id */
export const cellByID = (panel, id) => panel.content.widgets.find((cell) => cell.model.id === id);

/** @param {Panel} panel @param {EventTarget | null} target */
export const cellAround = (panel, target) => panel.content.widgets.find((cell) => target instanceof Node && cell.node.contains(target));

/** @param {Panel} panel */
export const kernelOf = (panel) => panel.sessionContext.session?.kernel ?? undefined;

/**
 * Reports whether this page made the request that a message answers, and still shows its output by itself.
 * @param {Cell} cell
 * @param {Message} message
 */
export const ranHere = (cell, message) => cell.outputArea?.future?.msg.header.msg_id === message.parent_header.msg_id;

/** @param {Storage} storage @param {string} key @returns {any} null if there is nothing */
export const recall = (storage, key) => JSON.parse(storage.getItem(`gamebook.${key}`) ?? "null");

/** @param {Storage} storage @param {string} key @param {unknown} value null to forget */
export function remember(storage, key, value) {
  if (value === null) storage.removeItem(`gamebook.${key}`);
  else storage.setItem(`gamebook.${key}`, JSON.stringify(value));
}
