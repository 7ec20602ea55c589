// Rebuilds messages from patches. The kernel's package patch has the format.

/**
 * Three values in a row for each edit: how much to keep, how much to skip, and what to insert.
 * @typedef {(number | string)[]} Edits
 */

/** @typedef {{type: "whole", n: number, text: string} | {type: "patch", n: number, edits: Edits}} Numbered */

/** The answer to a request may be lost as the message was. */
const askAgainMs = 1000;

/**
 * @param {string} old
 * @param {Edits} edits
 */
export function edited(old, edits) {
  let text = "";
  for (let i = 0, cursor = 0; i < edits.length; i += 3) {
    const end = cursor + Number(edits[i]);
    text += old.slice(cursor, end) + edits[i + 2];
    cursor = end + Number(edits[i + 1]);
  }
  return text;
}

/**
 * Follows a stream of which messages may be missing, or came before it was followed.
 * @param {(message: any) => void} deliver
 * @param {() => void} askForWhole
 * @returns {{receive: (message: Numbered) => void, stop: () => void}}
 */
export function follow(deliver, askForWhole) {
  let text = "";
  let n = Number.NaN;
  let asking = 0;

  function stop() {
    clearInterval(asking);
    asking = 0;
  }

  /** @param {Numbered} message */
  function receive(message) {
    if (message.type === "whole" || message.n === n + 1) {
      stop();
      text = message.type === "whole" ? message.text : edited(text, message.edits);
      n = message.n;
      deliver(JSON.parse(text));
    } else if (!asking) {
      asking = setInterval(askForWhole, askAgainMs);
      askForWhole();
    }
  }
  return { receive, stop };
}
