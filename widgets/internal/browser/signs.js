// Says what is not to be seen otherwise: that a picture no longer moves, and that keys go to a game out of view.

import { styleSheet } from "./sheet.js";

const addStyle = styleSheet(`
.gamebook-halt, .gamebook-keys-sign {
  background: #20242b;
  border: 1px solid #fff6;
  border-radius: 6px;
  color: #fff;
  font: 600 14px / 1.4 var(--jp-content-font-family, system-ui, sans-serif);
  padding: 4px 12px;
  pointer-events: none;
  width: fit-content;
}
.gamebook-halt { box-sizing: border-box; margin-block: 3px; max-width: calc(100% - 16px); min-width: min-content; overflow-wrap: normal; text-align: center; }
.gamebook-halted:is([data-kind="svg"], [data-kind="png"]) { max-width: 100%; min-width: 12em; position: relative; width: fit-content; }
.gamebook-halted:is([data-kind="svg"], [data-kind="png"]) > .gamebook-halt { inset: auto 0 5px; margin-inline: auto; position: absolute; }
.gamebook-halted > :is(svg, canvas, img) { filter: saturate(0.3); opacity: 0.7; }
.shared .gamebook-halted, .shared .gamebook-halt { justify-self: center; margin-inline: auto; }
.gamebook-keys-sign { background: #1565c0; inset: auto 0 36px; margin-inline: auto; position: fixed; z-index: 10000; }
`);

/** @param {string} className @param {string} text */
function newSign(className, text) {
  addStyle();
  return Object.assign(document.createElement("div"), { className, role: "status", textContent: text });
}

/**
 * Puts a reason on a picture, or after whatever else holder shows.
 * @param {HTMLElement} holder
 * @param {string} reason
 * @returns {() => void} takes it away
 */
export function showHalt(holder, reason) {
  const sign = holder.appendChild(newSign("gamebook-halt", reason));
  holder.classList.add("gamebook-halted");
  return () => {
    sign.remove();
    holder.classList.remove("gamebook-halted");
  };
}

/**
 * Says where keys go whenever the button that takes them is out of view, until signal aborts.
 * @param {HTMLElement} button
 * @param {AbortSignal} signal
 */
export function showKeysSign(button, signal) {
  const sign = newSign("gamebook-keys-sign", "Keys go to the game. Escape gives them back.");
  const sight = new IntersectionObserver((entries) => (entries.at(-1)?.isIntersecting ? sign.remove() : document.body.append(sign)));
  sight.observe(button);
  signal.addEventListener("abort", () => {
    sight.disconnect();
    sign.remove();
  });
}
