// Puts a widget of any kind on the page, whatever its transport.

/** @import { Transport, View } from "./transport.js" */
import { mountButton, mountField } from "./controls.js";
import { mountCustom } from "./custom.js";
import { mountFrame } from "./frame.js";
import { mountGamepad } from "./gamepad.js";
import { mountInspector } from "./inspector.js";
import { focusKeyboardNear, keepsKeyboardFocus, mountKeyboard, turnKeyboardNear, turnOnKeyboardIn } from "./keyboard.js";
import { mountLobby } from "./lobby.js";
import { mountDoor, mountEntrance, mountExit } from "./rooms.js";
import { showHalt } from "./signs.js";
import { mountSpeaker } from "./speaker.js";
import { addStyle } from "./style.js";

/**
 * @param {HTMLElement} parent
 * @param {string} id the widget's kind, a unique part and a setting, with dashes between
 * @param {Transport} transport
 * @returns {View}
 */
function mountControl(parent, id, transport) {
  const [kind] = id.split("-");
  switch (kind) {
    case "keyboard":
      return mountKeyboard(parent, id, transport);
    case "lobby":
      return mountLobby(parent, id, transport, turnKeyboardNear);
    case "speaker":
      return mountSpeaker(parent, id, keepsKeyboardFocus);
    case "door":
      return mountDoor(parent, id, transport);
    case "entrance":
      return mountEntrance(parent, id, transport);
    case "exit":
      return mountExit(parent, id, transport);
    case "gamepad":
      return mountGamepad(parent, id, transport);
    case "inspector":
      return mountInspector(parent, transport);
    case "custom":
      return mountCustom(parent, transport);
    case "button":
      return mountButton(parent, transport);
    default:
      return mountField(parent, kind, transport);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {Transport} transport
 * @returns {{end: (reason: string) => void, halt: (reason: string) => void, remove: () => void}}
 */
export function mount(parent, id, transport) {
  const root = document.createElement("div");
  root.className = "gamebook";
  parent.append(root);
  addStyle();
  // A control with a state comes as the only part of a picture of itself.
  const isStateless = /^(keyboard|lobby|gamepad)-/.test(id);
  const view = isStateless ? mountControl(root, id, transport) : mountFrame(root, id, transport, mountControl);
  root.addEventListener("pointerdown", ({ target, pointerType }) => {
    if (pointerType === "mouse" && target instanceof Element && target.closest("[data-surface] > *")) turnOnKeyboardIn(root);
  }, { capture: true });
  /** @param {Event} event */
  const pictureOf = ({ target }) => target instanceof Element && target.closest('[data-kind="svg"], [data-kind="png"]');
  root.addEventListener("mousedown", (event) => pictureOf(event) && keepsKeyboardFocus(event));
  root.addEventListener("click", (event) => {
    const picture = pictureOf(event);
    if (picture) focusKeyboardNear(picture);
  });

  /** @param {string} reason */
  function end(reason) {
    if ("ended" in root.dataset) return;
    root.dataset.ended = "";
    view.end();
    const needsSign = reason || root.querySelector('[data-kind="svg"], [data-kind="png"]');
    if (view.halt && needsSign) view.halt(reason ? `Ended: ${reason}` : "Ended");
    else if (reason) showHalt(root, `Ended: ${reason}`);
  }
  transport.listen((message) => {
    if (message.type === "gone") end(message.reason);
  });

  return {
    end,
    halt: (reason) => "ended" in root.dataset || view.halt?.(reason),
    remove() {
      view.remove();
      root.remove();
    },
  };
}
