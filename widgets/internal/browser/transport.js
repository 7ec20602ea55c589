// The contract between views and whatever carries their messages.

/**
 * One picture of a frame. The data of a control is its widget's id.
 * @typedef {{kind: "text" | "html" | "svg" | "png" | "control", data: string}} Part
 */

/**
 * A message from the host: all that a frame shows, or that it no longer exists.
 * @typedef {{type: "picture", parts: Part[]} | {type: "gone"}} FromHost
 */

/**
 * A message to the host. A frame's view says hello to get the current picture.
 * `to` names a control within the frame whose transport carries the message.
 * @typedef {object} ToHost
 * @property {"hello" | "on" | "off" | "down" | "up"} type
 * @property {string} [to]
 * @property {string} [key]
 * @property {string} [code]
 * @property {boolean} [hidden]
 */

/**
 * The link of one view to its widget. It adds the tab's origin to what it sends.
 * @typedef {object} Transport
 * @property {(message: ToHost) => void} send
 * @property {(receive: (message: FromHost) => void) => void} listen
 */

/**
 * A widget on the page. `end` leaves it there, but dead.
 * @typedef {{end: () => void, remove: () => void}} View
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
