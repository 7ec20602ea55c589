// The page's side of gonb's gonbui/comms: the global gonb_comm, which the scripts of its widgets call.

/** @import { Message, Panel } from "./jupyter.js" */
import { kernelOf } from "./jupyter.js";

const target = "gamebook.gonb";
const hello = "#gamebook/hello";

/** The notebooks whose cells use comms. A script cannot say which is its own, so each hears all, and picks by address. @type {Set<Panel>} */
const listening = new Set();
/** @type {Map<symbol, {address: string, callback: (address: string, value: unknown) => void}>} */
const subscriptions = new Map();
/** @type {Map<string, Variable>} */
const variables = new Map();
/** The last value at each address, from either side. @type {Map<string, unknown>} */
const latest = new Map();

/** @param {Panel} panel @param {string} address @param {unknown} value */
const sendTo = (panel, address, value) => kernelOf(panel)?.createComm(target).open({ address, value });

/** A value that a cell and the page both change. */
class Variable {
  /** @type {Map<symbol, (value: unknown) => void>} */
  #callbacks = new Map();
  /** @type {unknown} */
  #value;
  #address;

  /** @param {string} address */
  constructor(address) {
    this.#address = address;
    comm.subscribe(address, (_, value) => this.#change(value));
  }

  /** @param {unknown} value @returns {boolean} whether it is new */
  #change(value) {
    if (value === this.#value) return false;
    this.#value = value;
    for (const callback of [...this.#callbacks.values()]) callback(value);
    return true;
  }

  get() {
    return this.#value;
  }

  /** @param {unknown} value */
  set(value) {
    if (this.#change(value)) comm.send(this.#address, value);
  }

  /** Sends even a value that is not new, since a widget's Done waits for it. @param {unknown} value */
  start(value) {
    this.#change(value);
    comm.send(this.#address, value);
  }

  /** @param {(value: unknown) => void} callback */
  subscribe(callback) {
    const id = Symbol();
    this.#callbacks.set(id, callback);
    return id;
  }

  /** @param {symbol} id */
  unsubscribe(id) {
    this.#callbacks.delete(id);
  }
}

const comm = {
  /** @param {string} address @param {unknown} value */
  send(address, value) {
    latest.set(address, value);
    for (const panel of listening) sendTo(panel, address, value);
  },

  /** @param {string} address @param {(address: string, value: unknown) => void} callback */
  subscribe(address, callback) {
    const id = Symbol();
    subscriptions.set(id, { address, callback });
    return id;
  },

  /** @param {symbol} id */
  unsubscribe(id) {
    subscriptions.delete(id);
  },

  /** @param {string} address @param {unknown} value */
  newSyncedVariable(address, value) {
    const variable = variables.get(address) ?? new Variable(address);
    variables.set(address, variable);
    variable.start(value);
    return variable;
  },

  /** gonb's own kernel calls this before it puts its object in this one's place. */
  close() {
    listening.clear();
  },
};

/** @param {Panel} panel @param {{address: string, value: unknown, request?: boolean}} message */
function receive(panel, { address, value, request }) {
  listening.add(panel);
  Object.assign(globalThis, { gonb_comm: comm });
  if (address === hello) {
    sendTo(panel, hello, true);
  } else if (request) {
    sendTo(panel, address, latest.get(address));
  } else {
    latest.set(address, value);
    for (const subscription of [...subscriptions.values()]) {
      if (subscription.address === address) subscription.callback(address, value);
    }
  }
}

/** @param {Panel} panel */
export function serveGonbComms(panel) {
  // A script may subscribe before its cell has used comms.
  if (!("gonb_comm" in globalThis)) Object.assign(globalThis, { gonb_comm: comm });
  panel.sessionContext.iopubMessage.connect((_, /** @type {Message} */ message) => {
    if (message.header.msg_type === "comm_msg" && message.content.comm_id === target) receive(panel, message.content.data);
  });
  panel.disposed.connect(() => listening.delete(panel));
}
