// When a cell makes a game anew, its guests get a new keyboard and a new lobby. Those go on where the old ones left off.

/** For each section of a play page, the controls that were in use when they left it. @type {WeakMap<Element, Set<string>>} */
const vacancies = new WeakMap();

/**
 * Calls takeOver if a control has come in place of another of its kind that was in use.
 * @param {HTMLElement} element the control's, which may reach the page later in this task
 * @param {string} id
 * @param {() => void} takeOver
 * @returns {() => void} to be called if the control leaves while it is in use
 */
export function succeed(element, id, takeOver) {
  /** @type {Set<string> | undefined} */
  let vacant;
  queueMicrotask(() => {
    const section = element.closest("[data-section]");
    if (!section) return;
    vacant = vacancies.get(section) ?? new Set();
    vacancies.set(section, vacant);
    if (vacant.delete(id)) return; // A view has only hidden it for a while.
    const old = [...vacant].find((other) => other.split("-")[0] === id.split("-")[0]);
    if (old && vacant.delete(old)) takeOver();
  });
  return () => vacant?.add(id);
}
