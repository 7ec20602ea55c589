// Draws a series of SVG documents in one place. Only the first is parsed. After
// that, the text shows which elements differ, and only those are read and touched.

/** @import { Outline } from "./outline.js" */
import { outlineOf, Unusual, unescaped } from "./outline.js";
import { patchAttribute, patchChildren, svgNamespace } from "./patch.js";

/** @type {Record<string, string | undefined>} */
const namespaces = {
  xlink: "http://www.w3.org/1999/xlink",
  xml: "http://www.w3.org/XML/1998/namespace",
};

// The pieces of a start tag that lie outside its quotes.
const beforeValue = /^(?:<[a-zA-Z]+)?\s+((?:(xlink|xml):)?([a-zA-Z][\w-]*))=$/;
const afterValues = /^(?:<[a-zA-Z]+)?\s*\/?>$/;

const labelled = /^<g data-label="[^"]*"/;

/** @param {string} piece */
function attributeNamed(piece) {
  const match = beforeValue.exec(piece);
  if (!match) throw new Unusual();
  return { name: match[1], localName: match[3], namespaceURI: namespaces[match[2]] ?? null, value: "" };
}

/**
 * @param {Element} live
 * @param {string} oldTag
 * @param {string} tag
 * @param {string} scope
 */
function updateAttributes(live, oldTag, tag, scope) {
  const old = oldTag.split('"');
  const pieces = tag.split('"');
  const sameNames = old.length === pieces.length && pieces.every((piece, i) => i % 2 === 1 || piece === old[i]);
  if (!sameNames && (pieces.length % 2 === 0 || !afterValues.test(pieces[pieces.length - 1]))) throw new Unusual();
  const names = [];
  for (let i = 1; i < pieces.length; i += 2) {
    if (sameNames && pieces[i] === old[i]) continue;
    const attribute = attributeNamed(pieces[i - 1]);
    attribute.value = unescaped(pieces[i].replace(/[\t\n]/g, " "));
    patchAttribute(live, attribute, scope);
    names.push(attribute.name);
  }
  if (sameNames || !oldTag) return;
  for (const name of live.getAttributeNames()) if (!names.includes(name)) live.removeAttribute(name);
}

/**
 * @param {Outline} outline
 * @param {string} scope
 * @returns {Node}
 */
function create({ name, tag, source, children }, scope) {
  if (name === "#text") return document.createTextNode(source);
  const element = document.createElementNS(svgNamespace, name);
  updateAttributes(element, "", tag, scope);
  for (const child of children) element.append(create(child, scope));
  return element;
}

/**
 * @param {Node} live shows old
 * @param {Outline} old
 * @param {Outline} next has the same name
 * @param {string} scope
 */
function update(live, old, next, scope) {
  if (old.source === next.source) return;
  if (!(live instanceof Element)) {
    live.nodeValue = next.source;
    return;
  }
  if (old.tag !== next.tag) updateAttributes(live, old.tag, next.tag, scope);
  if (old.children.length + next.children.length > 0) updateChildren(live, old.children, next.children, scope);
}

/** A node is the same as another if it looks the same, or is the same button. @param {Outline} outline */
const keyOf = ({ name, tag, source }) => (name === "g" && labelled.exec(tag)?.[0]) || source;

/** Returns the last place of each key. @param {Outline[]} outlines */
function lastPlaces(outlines) {
  /** @type {Map<string, number>} */
  const places = new Map();
  for (let i = 0; i < outlines.length; i++) places.set(keyOf(outlines[i]), i);
  return places;
}

/**
 * Leaves alone the nodes that stay, whatever comes or goes between them, and changes the others in place.
 * @param {Element} parent
 * @param {Outline[]} old
 * @param {Outline[]} next
 * @param {string} scope
 */
function updateChildren(parent, old, next, scope) {
  /** @type {Map<string, number> | undefined} */
  let inOld;
  /** @type {Map<string, number> | undefined} */
  let inNext;

  /** @param {number} i @param {number} j @param {Node} live @returns {"update" | "remove" | "insert"} */
  function choose(i, j, live) {
    if (j === next.length) return "remove";
    const alike = old[i].name === next[j].name;
    const surplus = old.length - i - (next.length - j);
    if (alike && (keyOf(old[i]) === keyOf(next[j]) || (surplus === 0 && j === next.length - 1))) return "update";
    inOld ??= lastPlaces(old);
    inNext ??= lastPlaces(next);
    const stays = (inNext.get(keyOf(old[i])) ?? -1) > j;
    const comesLater = (inOld.get(keyOf(next[j])) ?? -1) > i;
    if (stays !== comesLater) return stays ? "insert" : "remove";
    if (stays && live.contains(document.activeElement)) return "insert";
    if (alike && (!stays || surplus === 0)) return "update";
    return surplus < 0 ? "insert" : "remove";
  }

  let live = parent.firstChild;
  let j = 0;
  for (let i = 0; i < old.length; ) {
    if (!live || live.nodeName !== old[i].name) throw new Unusual(); // an extension of the browser may have been here
    const step = choose(i, j, live);
    if (step === "insert") {
      live.before(create(next[j++], scope));
      continue;
    }
    const current = live;
    live = live.nextSibling;
    if (step === "update") update(current, old[i], next[j++], scope);
    else current.remove();
    i++;
  }
  while (j < next.length) parent.append(create(next[j++], scope));
}

/**
 * @param {HTMLElement} element
 * @param {string} scope
 * @returns {(source: string) => void} draws a document in element, which nothing else may fill
 */
export function svgDrawer(element, scope) {
  /** What element shows, unless that is unusual. @type {Outline | undefined} */
  let shown;

  /** @param {string} source @returns {boolean} whether it has been drawn */
  function drawChanges(source) {
    const old = shown;
    shown = undefined;
    try {
      shown = outlineOf(source);
      if (old) updateChildren(element, [old], [shown], scope);
      return Boolean(old);
    } catch (error) {
      if (error instanceof Unusual) return false;
      throw error;
    }
  }

  /** @param {string} source */
  function drawParsed(source) {
    const parsed = new DOMParser().parseFromString(source, "image/svg+xml");
    const error = parsed.querySelector("parsererror");
    if (error) element.textContent = `The picture is malformed. ${error.textContent}`;
    else patchChildren(element, parsed, scope);
  }

  return (source) => {
    if (!drawChanges(source)) drawParsed(source);
    const viewBox = element.firstElementChild?.getAttribute("viewBox") ?? "";
    const [, , width = "0", height = "0"] = viewBox.split(" ");
    element.style.setProperty("--width", width);
    element.style.setProperty("--height", height);
  };
}
