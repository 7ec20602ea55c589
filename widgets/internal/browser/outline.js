// Finds where the elements of an SVG document lie in its text, without reading their attributes.

import { isAllowedInSVG, isPadding } from "./patch.js";

/**
 * What becomes one node of the page.
 * @typedef {object} Outline
 * @property {string} name "#text" for a text
 * @property {string} tag the start tag
 * @property {string} source all its markup, or a text itself
 * @property {Outline[]} children
 */

/** Says that markup needs the browser's parser, though it may be well-formed. */
export class Unusual extends Error {}

/** How package scene starts a document. */
const opening =
  /^<\?xml version="1.0"\?>\n<!--[^>]*-->\n(?=(<svg [^>]*\sxmlns="http:\/\/www.w3.org\/2000\/svg"\s+xmlns:xlink="http:\/\/www.w3.org\/1999\/xlink">))/;
const elementName = /[a-zA-Z]+(?=[\s/>])/y;

/** @type {Record<string, string | undefined>} */
const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" };

/** @param {string} text */
export function unescaped(text) {
  if (!text.includes("&")) return text;
  return text.replace(/&#(\d{1,5});|&#x([\da-fA-F]{1,5});|&\w*;?/g, (entity, decimal, hex) => {
    const character = decimal || hex ? String.fromCodePoint(Number(decimal ?? `0x${hex}`)) : entities[entity];
    if (character === undefined) throw new Unusual();
    return character;
  });
}

/**
 * Returns the root of a document, without what may not go on the page.
 * @param {string} source
 * @returns {Outline}
 */
export function outlineOf(source) {
  const [prologue, rootTag] = opening.exec(source) ?? [];
  if (!prologue || !rootTag) throw new Unusual();
  const body = prologue.length + rootTag.length;
  if (["xmlns", "='", "\r"].some((sign) => source.includes(sign, body))) throw new Unusual();
  let at = prologue.length;

  /** Reads from a start tag to the end of its element. @returns {Outline} */
  function element() {
    const start = at;
    elementName.lastIndex = at + 1;
    if (!elementName.test(source)) throw new Unusual();
    const name = source.slice(at + 1, elementName.lastIndex);
    at = source.indexOf(">", at) + 1;
    if (at === 0) throw new Unusual();
    const tag = source.slice(start, at);
    if (source[at - 2] === "/") return { name, tag, source: tag, children: [] };
    const children = content(name);
    return { name, tag, source: source.slice(start, at), children };
  }

  /** Reads to the end of the element whose start tag has been read. @param {string} parent */
  function content(parent) {
    /** @type {Outline[]} */
    const children = [];
    for (;;) {
      const next = source.indexOf("<", at);
      if (next < 0) throw new Unusual();
      const raw = source.slice(at, next);
      if (raw.includes(">")) throw new Unusual(); // the last > may have been within an attribute
      const text = unescaped(raw);
      if (text && !isPadding(text, parent)) children.push({ name: "#text", tag: "", source: text, children: [] });
      at = next;
      if (source[at + 1] === "/") break;
      const child = element();
      if (isAllowedInSVG(child.name)) children.push(child);
    }
    const end = source.indexOf(">", at);
    if (end < 0 || source.slice(at + 2, end).trimEnd() !== parent) throw new Unusual();
    at = end + 1;
    return children;
  }

  const root = element();
  if (source.slice(at).trim()) throw new Unusual();
  return root;
}
