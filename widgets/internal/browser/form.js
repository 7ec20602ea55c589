// A scene as a tab holds it: the display list of Go's package drawing.

import { loadable } from "./assets.js";

/**
 * What is fixed about a shape: SVG with a slot in place of each number.
 * @typedef {{role: number, markup: string, slots: number, tag?: Tag}} Form
 */

/**
 * Each shape is its form, and takes the next of the codes for its slots.
 * @typedef {{width: number, height: number, forms: Form[], shapes: Form[], codes: Uint32Array}} Scene
 */

/**
 * A form of package scene's own, taken apart.
 * @typedef {object} Tag
 * @property {string} name
 * @property {string} text
 * @property {Record<string, string | undefined>} values of its attributes, slots included
 * @property {Record<string, number>} first the first slot of each attribute that has any
 * @property {{sheet: string, width: number, height: number, isTurned: boolean}} [sprite] the id of its sheet, and the pixels that it takes of that
 */

export const roles = { leaf: 0, open: 1, close: 2, freeLeaf: 3, freeOpen: 4 };
export const slot = "\0";

/** @param {Form} form */
export const opens = ({ role }) => role === roles.open || role === roles.freeOpen;

/** @param {Form} form */
export const isFree = ({ role }) => role >= roles.freeLeaf;

/** @param {number} role @param {string} markup @returns {Form} */
export const newForm = (role, markup) => ({ role, markup, slots: markup.split(slot).length - 1, tag: undefined });

/** @type {Record<string, string>} */
const entities = { amp: "&", lt: "<", gt: ">", quot: '"', "#9": "\t", "#10": "\n", "#13": "\r" };

/** @param {string} text */
const unescaped = (text) => text.replace(/&(#?\w+);/g, (_, name) => entities[name]);

/** @param {string} markup as package scene writes it @returns {Tag} */
export function parseTag(markup) {
  const [, name, attributes, text] = /^<(\w+)([^>]*)>([^<]*(?=<\/))?/.exec(markup) ?? [];
  /** @type {Tag} */
  const tag = { name, text: unescaped(text ?? ""), values: {}, first: {}, sprite: undefined };
  let slots = 0;
  for (const [, attribute, value] of attributes.matchAll(/ ([^ =]+)="([^"]*)"/g)) {
    tag.values[attribute] = unescaped(value);
    if (value.includes(slot)) tag.first[attribute] = slots;
    slots += value.split(slot).length - 1;
  }
  const { href, transform = "", "data-sprite": sheet } = tag.values;
  if (href) tag.values.href = loadable(href);
  if (sheet) {
    const [, width, height] = /<rect width="(.*?)" height="(.*?)"/.exec(markup) ?? [];
    tag.sprite = { sheet, width: Number(width), height: Number(height), isTurned: transform.includes("matrix") };
  }
  return tag;
}

/** @param {Form} form which is not free */
export function tagOf(form) {
  form.tag ??= parseTag(form.markup);
  return form.tag;
}

const firstCount = 0x3c23d70a;
const bandSize = 900_000;
const scales = [1e7, 1e6, 1e5, 1e4, 1e3, 1e2];
const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** Returns the number that a code stands for, as in Go's drawing.Number. @param {number} code */
export function numberOf(code) {
  const count = (code & 0x7fffffff) - firstCount;
  if (count < 0 || count > 16 * bandSize) {
    floatBits[0] = code;
    return float[0];
  }
  const band = Math.min((count / bandSize) | 0, 5);
  const size = (count - band * bandSize + 100_000) / scales[band];
  return code >>> 31 ? -size : size;
}
