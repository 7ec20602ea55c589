// The keys of a keyboard, on a touch screen. There is one pad to a page, at its
// foot, where thumbs are.

/** @typedef {{key: string, code: string}} Key */

const usualKeys = ["ArrowUp", "ArrowLeft", "ArrowRight", "ArrowDown", " ", "Enter"];

/** @type {Record<string, string>} */
const labels = { ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", ArrowDown: "↓", " ": "Space" };

let byTouch = matchMedia("(pointer: coarse)").matches;
addEventListener(
  "pointerdown",
  (event) => {
    byTouch = event.pointerType !== "mouse";
  },
  { capture: true },
);

/**
 * Returns where a key lies on a US keyboard.
 * @param {string} key
 */
function codeOf(key) {
  if (key === " ") return "Space";
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  return /^\d$/.test(key) ? `Digit${key}` : key;
}

/**
 * @param {string} key
 * @param {{press: (key: Key) => void, release: (key: Key) => void}} keyboard
 */
function padButton(key, keyboard) {
  const button = document.createElement("button");
  button.type = "button";
  button.tabIndex = -1;
  button.dataset.key = key;
  button.textContent = labels[key] ?? key;
  /** @param {boolean} held */
  const hold = (held) => {
    if (held === button.hasAttribute("data-held")) return;
    button.toggleAttribute("data-held", held);
    keyboard[held ? "press" : "release"]({ key, code: codeOf(key) });
  };
  button.addEventListener("pointerdown", (event) => {
    button.releasePointerCapture(event.pointerId); // So that a thumb can slide to the next key.
    hold(true);
  });
  button.addEventListener("pointerenter", (event) => hold(event.buttons !== 0));
  for (const name of ["pointerup", "pointerleave", "pointercancel"]) {
    button.addEventListener(name, () => hold(false));
  }
  return button;
}

/**
 * @param {Element} a
 * @param {Element} b
 */
function overlap(a, b) {
  const [one, other] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/**
 * Tells the style sheets how much room the pad takes, and scrolls its switch out from under it.
 * @param {HTMLElement} pad
 */
function makeRoom(pad) {
  if (pad.offsetHeight === 0) return; // A newer one hides it.
  const halves = [...pad.children];
  const [left, right] = halves.map((half) => half.getBoundingClientRect());
  const { style } = document.documentElement;
  style.setProperty("--gamebook-pad-height", `${innerHeight - pad.getBoundingClientRect().top}px`);
  style.setProperty("--gamebook-pad-left", `${left.right}px`);
  style.setProperty("--gamebook-pad-right", `${innerWidth - right.left}px`);
  for (const button of document.querySelectorAll('.gamebook-keyboard > [aria-pressed="true"]')) {
    if (halves.some((half) => overlap(half, button))) button.scrollIntoView({ block: "end" });
  }
}

/**
 * Shows a pad until signal aborts, if the page was last used by touch. Of several
 * pads, the newest shows.
 * @param {string[]} keys none for the usual ones
 * @param {{press: (key: Key) => void, release: (key: Key) => void}} keyboard
 * @param {AbortSignal} signal
 * @returns {boolean} whether it does
 */
export function showPad(keys, keyboard, signal) {
  if (!byTouch) return false;
  const pad = document.body.appendChild(document.createElement("div"));
  pad.className = "gamebook-pad";
  pad.setAttribute("role", "group");
  pad.setAttribute("aria-label", "Game keys");
  const arrows = pad.appendChild(document.createElement("div"));
  const others = pad.appendChild(document.createElement("div"));
  for (const key of keys.length > 0 ? keys : usualKeys) {
    (key.startsWith("Arrow") ? arrows : others).append(padButton(key, keyboard));
  }
  // The first would take focus from the keyboard, the second follows a long press.
  for (const name of ["mousedown", "contextmenu"]) {
    pad.addEventListener(name, (event) => event.preventDefault());
  }
  // This also tells of the first size, and of a phone that is turned.
  const sizes = new ResizeObserver(() => makeRoom(pad));
  sizes.observe(pad);
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    pad.remove();
  });
  return true;
}
