// Paints scenes as SVG elements, and touches only those that differ from the last.

/** @import { Form, Scene } from "./form.js" */
import { isFree, numberOf, opens, roles, slot, tagOf } from "./form.js";
import { patchAttribute, patchChildren, svgNamespace } from "./patch.js";
import { dressSprite } from "./sprite.js";

/**
 * A shape, and what it has on the page. Free drawing may have any number of nodes.
 * @typedef {{form: Form, at: number, children: Shape[], nodes: ChildNode[]}} Shape
 */

const xmlNamespace = "http://www.w3.org/XML/1998/namespace";

/** Returns the outermost shapes. `at` is the place of each one's first code. @param {Scene} scene */
function treeOf({ shapes }) {
  /** @type {Shape[][]} */
  const open = [[]];
  let at = 0;
  for (const form of shapes) {
    if (form.role === roles.close) {
      open.pop();
      continue;
    }
    /** @type {Shape} */
    const shape = { form, at, children: [], nodes: [] };
    open[open.length - 1].push(shape);
    if (opens(form)) open.push(shape.children);
    at += form.slots;
  }
  return open[0];
}

/**
 * Returns what is allowed of free drawing, which needs the browser's parser.
 * @param {Form} form
 * @param {string} scope
 */
function freeNodes(form, scope) {
  const markup = opens(form) ? form.markup.replace(/>\s*$/, "/>") : form.markup;
  const source = `<svg xmlns="${svgNamespace}" xmlns:xlink="http://www.w3.org/1999/xlink">${markup}</svg>`;
  const holder = document.createElementNS(svgNamespace, "g");
  patchChildren(holder, new DOMParser().parseFromString(source, "image/svg+xml").documentElement, scope);
  return [...holder.childNodes];
}

/** Returns the last place of each form. @param {Shape[]} shapes */
const lastPlaces = (shapes) => new Map(shapes.map(({ form }, i) => [form.markup, i]));

/**
 * @param {string} scope goes before each id, so that pictures cannot clash
 * @returns {{element: SVGSVGElement, paint: (scene: Scene) => void}}
 */
export function svgPainter(scope) {
  const root = document.createElementNS(svgNamespace, "svg");
  root.setAttribute("fill", "currentColor");
  root.setAttribute("font-family", "system-ui,sans-serif");
  /** @type {Shape[]} */
  let shown = [];
  /** @type {Uint32Array} */
  let oldCodes = new Uint32Array();
  let codes = oldCodes;

  /** Sets the attributes that differ from those of old. @param {Element} element @param {Shape} shape @param {Shape} [old] */
  function dress(element, { form, at }, old) {
    const { values, first, text, sprite } = tagOf(form);
    const before = old && tagOf(old.form);
    if (old?.form.markup !== form.markup) {
      for (const name in before?.values) if (!(name in values)) element.removeAttribute(name);
      for (const [name, value = ""] of Object.entries(values)) {
        if (name in first || value === before?.values[name]) continue;
        patchAttribute(element, { name, localName: name, namespaceURI: name === "xml:space" ? xmlNamespace : null, value }, scope);
      }
      if (text !== (before?.text ?? "")) element.textContent = text;
    }
    if (sprite) dressSprite(element, form, codes.subarray(at, at + form.slots), old?.form.markup !== form.markup, scope);
    for (const name in first) {
      const template = values[name] ?? "";
      const [start, oldStart] = [at + first[name], (old?.at ?? 0) + (before?.first[name] ?? 0)];
      let isSame = before?.values[name] === template;
      if (template === slot) {
        if (!isSame || codes[start] !== oldCodes[oldStart]) element.setAttribute(name, String(numberOf(codes[start])));
        continue;
      }
      const pieces = template.split(slot);
      for (let i = 0; isSame && i < pieces.length - 1; i++) isSame = codes[start + i] === oldCodes[oldStart + i];
      if (!isSame) element.setAttribute(name, pieces.reduce((value, piece, i) => value + numberOf(codes[start + i - 1]) + piece));
    }
  }

  /** Gives a shape nodes, which are those of old if there is one. @param {Shape} shape @param {Shape} [old] */
  function update(shape, old) {
    const { form } = shape;
    if (old) {
      shape.nodes = old.nodes;
    } else if (isFree(form)) {
      shape.nodes = freeNodes(form, scope);
    } else {
      shape.nodes = [document.createElementNS(svgNamespace, tagOf(form).name)];
    }
    const element = /** @type {Element | undefined} */ (shape.nodes[0]);
    if (element && !isFree(form)) dress(element, shape, old);
    if (element && opens(form)) updateChildren(element, old?.children ?? [], shape.children);
    return shape.nodes;
  }

  /**
   * Leaves alone the shapes that stay, whatever comes or goes between them, and changes the others in place.
   * @param {Element} parent
   * @param {Shape[]} old
   * @param {Shape[]} next
   */
  function updateChildren(parent, old, next) {
    /** @type {Map<string, number> | undefined} */
    let inOld;
    /** @type {Map<string, number> | undefined} */
    let inNext;

    /** @param {number} i @param {number} j @returns {"update" | "remove" | "insert"} */
    function choose(i, j) {
      if (j === next.length || !old[i].nodes[0]?.parentNode) return "remove"; // An extension of the browser may have been here.
      const [a, b] = [old[i].form, next[j].form];
      if (a.markup === b.markup) return "update";
      inOld ??= lastPlaces(old);
      inNext ??= lastPlaces(next);
      const stays = (inNext.get(a.markup) ?? -1) > j;
      const comesLater = (inOld.get(b.markup) ?? -1) > i;
      if (stays !== comesLater) return stays ? "insert" : "remove";
      const surplus = old.length - i - (next.length - j);
      if (!isFree(a) && !isFree(b) && tagOf(a).name === tagOf(b).name && a.role === b.role && (!stays || surplus === 0)) return "update";
      return surplus < 0 ? "insert" : "remove";
    }

    let j = 0;
    for (let i = 0; i < old.length; ) {
      const step = choose(i, j);
      if (step === "insert") old[i].nodes[0].before(...update(next[j++]));
      else if (step === "update") update(next[j++], old[i++]);
      else for (const node of old[i++].nodes) node.remove();
    }
    while (j < next.length) parent.append(...update(next[j++]));
  }

  /** @param {Scene} scene */
  function paint(scene) {
    const { width, height } = scene;
    for (const [name, value] of Object.entries({ width: `${width}`, height: `${height}`, viewBox: `0 0 ${width} ${height}` })) {
      if (root.getAttribute(name) !== value) root.setAttribute(name, value);
    }
    const next = treeOf(scene);
    [oldCodes, codes] = [codes, scene.codes];
    updateChildren(root, shown, next);
    shown = next;
  }
  return { element: root, paint };
}
