// Puts a widget of any kind on the page, whatever its transport.

/** @import { Transport, View } from "./transport.js" */
import { mountFrame } from "./frame.js";
import { focusKeyboardNear, mountKeyboard, turnKeyboardNear } from "./keyboard.js";
import { mountLobby } from "./lobby.js";
import { addStyle } from "./style.js";

/**
 * @param {HTMLElement} parent
 * @param {string} id the widget's kind, a unique part and a setting, with dashes between
 * @param {Transport} transport
 * @returns {View}
 */
function mountView(parent, id, transport) {
  switch (id.split("-")[0]) {
    case "keyboard":
      return mountKeyboard(parent, id, transport);
    case "lobby":
      return mountLobby(parent, id, transport, turnKeyboardNear);
    default:
      return mountFrame(parent, id, transport, mountView);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {{end: (reason: string) => void, remove: () => void}}
 */
export function mount(parent, id, transport) {
  const root = document.createElement("div");
  root.className = "gamebook";
  parent.append(root);
  addStyle();
  const view = mountView(root, id, transport);
  root.addEventListener("click", ({ target }) => {
    const picture =
      target instanceof Element &&
      target.closest('[data-kind="svg"], [data-kind="png"]');
    if (picture) focusKeyboardNear(picture);
  });
  const notice = document.createElement("div");
  notice.className = "gamebook-ended";
  notice.setAttribute("role", "status");

  /** @param {string} reason */
  function end(reason) {
    view.end();
    notice.textContent = reason && `Ended: ${reason}`;
    root.dataset.ended = "";
    root.append(notice);
  }
  transport.listen((message) => {
    if (message.type === "gone") end("run the cell again to bring it back");
  });

  return {
    end,
    remove() {
      view.remove();
      root.remove();
    },
  };
}
