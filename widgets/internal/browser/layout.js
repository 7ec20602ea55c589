// Turns a frame's list of parts into a tree, and keeps elements in their places.

/** @import { Part } from "./transport.js" */

/**
 * A part with those that lie within it, if it opens a layout. `control` is the id of the first control in it.
 * @typedef {{part: Part, children: Branch[], control?: string}} Branch
 */

/** @param {Part[]} parts */
export function treeOf(parts) {
  /** @type {Branch[]} */
  const top = [];
  /** @type {Branch[]} */
  const open = [];
  for (const part of parts) {
    if (part.kind === "close") {
      open.pop();
      continue;
    }
    const branch = { part, children: [] };
    (open.at(-1)?.children ?? top).push(branch);
    if (part.kind === "open") open.push(branch);
    if (part.kind === "control") for (const holder of [...open, /** @type {Branch} */ (branch)]) holder.control ??= part.data;
  }
  return top;
}

/**
 * Pairs each branch with the old one whose element it should take over, so that
 * a control keeps its focus while things come and go around it.
 * @template {{branch: Branch}} Slot
 * @param {Branch[]} branches
 * @param {Slot[]} spare loses those that are taken
 * @returns {(Slot | undefined)[]}
 */
export function match(branches, spare) {
  /** @param {Branch} branch @param {(old: Branch) => boolean} fits */
  function take({ part }, fits) {
    const i = spare.findIndex(({ branch: old }) => old.part.kind === part.kind && fits(old));
    return i < 0 ? undefined : spare.splice(i, 1)[0];
  }
  const byControl = branches.map((branch) => (branch.control ? take(branch, (old) => old.control === branch.control) : undefined));
  return branches.map((branch, i) => byControl[i] ?? (branch.part.kind === "control" ? undefined : take(branch, () => true)));
}

/**
 * Moves no child that is in its place, since that would take its focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  if (parent.children.length === children.length && children.every((child, i) => parent.children[i] === child)) return;
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  for (const [i, child] of children.entries()) {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  }
}
