// Where a visitor is in a notebook: what an address names, and what a reload comes back to.

/**
 * A section, and how far below the window's top it starts.
 * @typedef {{section: string, top: number}} Place
 */

const storageKey = `gamebook.place ${location.pathname}`;

/** @param {string} id */
const sectionOf = (id) => document.querySelector(`[data-section="${CSS.escape(id)}"]`);

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // It has a percent sign of its own.
  }
}

/**
 * Finds what a link within the notebook leads to, as in JupyterLab: a cell, its output, or for "#Play-it" the heading "Play it".
 * @param {string} hash
 */
export function targetOf(hash) {
  const name = decoded(hash.slice(1));
  const [, kind, cell] = name.match(/^(cell-id|second-tab)=(.*)/) ?? [];
  if (kind) return sectionOf(cell + (kind === "second-tab" ? " output" : ""));
  return [...document.querySelectorAll("main :is(h1, h2, h3, h4)")].find((heading) => heading.textContent?.replaceAll(" ", "-") === name);
}

/** @returns {Place | undefined} nothing at the top */
export function currentPlace() {
  const sections = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("main > section"));
  const first = [...sections].find((section) => section.getBoundingClientRect().bottom > 0);
  return first && scrollY > 0 ? { section: first.dataset.section ?? "", top: first.getBoundingClientRect().top } : undefined;
}

/** @param {Place} place */
export function goTo({ section, top }) {
  const element = sectionOf(section);
  if (element) scrollBy(0, element.getBoundingClientRect().top - top);
}

/** @returns {Place | undefined} */
function placeBeforeReload() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  try {
    return navigation?.type === "navigate" ? undefined : JSON.parse(sessionStorage.getItem(storageKey) ?? "{}").place;
  } catch {
    return undefined; // Storage is forbidden in some frames.
  }
}

/**
 * A page fills bit by bit, too late for the browser to find a place in it. So this keeps
 * to the place before a reload, or else to what the address names, until the visitor does something.
 * @param {HTMLElement} main
 */
export function keepPlace(main) {
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(storageKey, JSON.stringify({ place: currentPlace() }));
    } catch {
      // Without storage a reload starts at the top.
    }
  });
  const place = placeBeforeReload();
  const growth = new ResizeObserver(() => (place ? goTo(place) : targetOf(location.hash)?.scrollIntoView()));
  if (place || location.hash) growth.observe(main);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => growth.disconnect(), { capture: true, once: true });
}
