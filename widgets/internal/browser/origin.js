// A tab's origin must survive a reload, which sessionStorage does, but must not
// pass to a duplicated tab, which copies sessionStorage. So it is stored only
// from the moment a page goes until the next one takes it out.

const storageKey = "gamebook.origin";

/** A page that began to load this long after the last one went is no successor. */
const handoverMs = 1000;

/**
 * A duplicated tab says that it came by Back or Forward too. It can find an origin
 * stored only in a notebook, which may not have shown a widget yet.
 */
const isPlayPage = document.documentElement.hasAttribute("data-gamebook-play");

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

/** @type {string} */
export const origin = takeStored() || invent();

addEventListener("pagehide", store);
addEventListener("pageshow", takeStored);
