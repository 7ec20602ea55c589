// A tab's origin must survive a reload, which sessionStorage does, but must not
// pass to a duplicated tab, which copies sessionStorage. So it is stored only
// from the moment a page goes until the next one takes it out.
//
// A play page also lists its origins in localStorage, so that a new tab can be the
// player whose tab has closed.

const storageKey = "gamebook.origin";

/** A page that began to load this long after the last one went is no successor. */
const handoverMs = 1000;

/**
 * A duplicated tab says that it came by Back or Forward too. It can find an origin
 * stored only in a notebook, which may not have shown a widget yet.
 */
export const isPlayPage = document.documentElement.hasAttribute("data-gamebook-play");

function takeStored() {
  try {
    const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "null");
    sessionStorage.removeItem(storageKey);
    // A page that shows no widget leaves the origin stored, for a duplicate to copy.
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    const follows =
      navigation?.type === "reload" ||
      (navigation?.type === "back_forward" && isPlayPage) ||
      performance.timeOrigin < stored?.at + handoverMs;
    return follows && typeof stored?.origin === "string" ? stored.origin : "";
  } catch {
    return ""; // Storage is forbidden in some frames.
  }
}

function store() {
  try {
    sessionStorage.setItem(
      storageKey,
      JSON.stringify({ origin, at: Date.now() }),
    );
  } catch {
    // Without storage a reload counts as a new tab.
  }
}

function invent() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (b) => b.toString(16).padStart(2, "0")).join("");
}

/**
 * What a browser knows of one of its players.
 * @typedef {object} Player
 * @property {number} freeAt when its tab went, or will count as gone if it says no more
 * @property {Record<string, string>} notes
 */

/** A tab that has crashed says nothing, and a hidden one may run its timers only once a minute. */
const silenceMs = 150_000;
const renewMs = 10_000;
const keepMs = 30 * 24 * 3600_000;
const maxNotes = 64;

/** The pages under one link have their players in common. */
const prefix = `gamebook.player ${isPlayPage ? location.pathname.replace(/[^/]*$/, "") : ""} `;

/** A notebook's tabs are not told apart once they have closed. */
const shelf = () => (isPlayPage ? localStorage : sessionStorage);

/** Returns the players of this link by origin, and forgets the old ones of any. */
function players() {
  /** @type {Map<string, Player>} */
  const found = new Map();
  try {
    for (const [key, text] of Object.entries(shelf())) {
      if (!key.startsWith("gamebook.player ")) continue;
      const player = JSON.parse(text);
      if (player.freeAt < Date.now() - keepMs) shelf().removeItem(key);
      else if (key.startsWith(prefix)) found.set(key.slice(prefix.length), player);
    }
  } catch {
    // Without storage each tab is a new player.
  }
  return found;
}

/** Returns the origin whose tab went last. */
function takeFree() {
  const free = [...players()].filter(([, { freeAt }]) => isPlayPage && freeAt <= Date.now());
  return free.sort(([, a], [, b]) => b.freeAt - a.freeAt)[0]?.[0];
}

/** @type {string} */
export const origin = takeStored() || takeFree() || invent();

const notes = players().get(origin)?.notes ?? {};
let isGone = false;

function enlist() {
  try {
    shelf().setItem(prefix + origin, JSON.stringify({ freeAt: Date.now() + (isGone ? 0 : silenceMs), notes }));
  } catch {
    // As in players.
  }
}

/** Returns what this player was to remember. @param {string} key @returns {string | undefined} */
export const recall = (key) => notes[key];

/**
 * Keeps a text for as long as the origin lasts. An empty one is forgotten.
 * @param {string} key
 * @param {string} text
 */
export function remember(key, text) {
  delete notes[key];
  if (text) notes[key] = text;
  for (const oldest of Object.keys(notes).slice(0, -maxNotes)) delete notes[oldest];
  enlist();
}

addEventListener("pagehide", () => {
  isGone = true;
  store();
  enlist();
});
addEventListener("pageshow", () => {
  isGone = false;
  takeStored();
  enlist();
});
if (isPlayPage) setInterval(enlist, renewMs);
enlist();
