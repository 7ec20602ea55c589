// The contract between views and whatever carries their messages.

/**
 * One picture of a frame. The data of a control is its widget's id, and its state what it shows.
 * The parts of a layout lie between an "open", whose data is "row", "column" or a number of columns, and a "close".
 * An "svg" has a scene, or else a document as its data. A picture with a surface takes pointers, which go to the frame with that id.
 * `halt` says why it no longer moves.
 * @typedef {{kind: "text" | "html" | "svg" | "png" | "control" | "open" | "close", data: string, scene?: import("./form.js").Scene, surface?: string, state?: any, halt?: string}} Part
 */

/**
 * A message from the host: all that a frame shows, or that it no longer exists.
 * @typedef {{type: "picture", parts: Part[]} | {type: "gone", reason: string}} FromHost
 */

/**
 * A message to the host. A frame's view says hello to get the current picture whole,
 * and bye when the tab no longer shows it.
 * `to` names a control or a surface within the frame whose transport carries the message.
 * @typedef {object} ToHost
 * @property {"hello" | "bye" | "on" | "off" | "down" | "up" | "press" | "move" | "release" | "cancel" | "swipe"
 *   | "blur" | "click" | "change" | "submit" | "tilt"} type
 * @property {string} [to]
 * @property {string} [key]
 * @property {string} [code]
 * @property {boolean} [hidden]
 * @property {string} [name] in a lobby, or the label of a shape
 * @property {string} [value]
 * @property {string} [edit]
 * @property {boolean} [joined]
 * @property {number} [pointer] or the number of a gamepad
 * @property {string} [device]
 * @property {number} [button]
 * @property {number} [x] a place, or with y the direction of a swipe
 * @property {number} [y]
 * @property {number} [worldX] that place for a camera
 * @property {number} [worldY]
 */

/**
 * The link of one view to its widget. It adds the tab's origin to what it sends.
 * @typedef {object} Transport
 * @property {(message: ToHost) => void} send
 * @property {(receive: (message: FromHost) => void) => void} listen
 */

/**
 * A widget on the page. `end` leaves it there, but dead. `show` gives a control its state.
 * `halt` has a frame say why no picture can come, or with "" that they can again.
 * @typedef {{show?: (state: any) => void, halt?: (reason: string) => void, end: () => void, remove: () => void}} View
 */

/**
 * Returns the transport of a control that lies within a frame.
 * @param {Transport} frame
 * @param {string} id
 * @returns {Transport}
 */
export function nested(frame, id) {
  return {
    send: (message) => frame.send({ ...message, to: id }),
    listen: () => {},
  };
}
