// Sprites for both painters. The numbers of one are x, y, two scales, perhaps an opacity, and the place of its sheet.

/** @import { Form, Scene, Tag } from "./form.js" */
import { numberOf, parseTag, roles, tagOf } from "./form.js";
import { svgNamespace } from "./patch.js";

/** @type {WeakMap<Form[], Map<string, string>>} */
const knownSheets = new WeakMap();

/** Returns the URL of each sheet, by its id. @param {Scene} scene */
export function sheetsOf({ forms }) {
  let sheets = knownSheets.get(forms);
  if (!sheets) {
    const tags = forms.filter(({ role, markup }) => role === roles.leaf && markup.startsWith("<image id=")).map(tagOf);
    sheets = new Map(tags.map(({ values }) => [values.id ?? "", values.href ?? ""]));
    knownSheets.set(forms, sheets);
  }
  return sheets;
}

/**
 * Gives the SVG element of a sprite what lies within it.
 * @param {Element} element
 * @param {Form} form
 * @param {Uint32Array} codes those of the sprite
 * @param {boolean} isNew whether the element had another form
 * @param {string} scope
 */
export function dressSprite(element, form, codes, isNew, scope) {
  if (isNew) {
    const children = (form.markup.match(/<(rect|use) [^>]*>/g) ?? []).map(parseTag).map(({ name, values, first }) => {
      const child = document.createElementNS(svgNamespace, name);
      for (const [key, value = ""] of Object.entries(values)) if (!(key in first)) child.setAttribute(key, key === "href" ? `#${scope}${value.slice(1)}` : value);
      return child;
    });
    element.replaceChildren(...children);
  }
  for (const [i, name] of ["x", "y"].entries()) {
    const value = String(numberOf(codes[codes.length - 2 + i]));
    if (element.lastElementChild?.getAttribute(name) !== value) element.lastElementChild?.setAttribute(name, value);
  }
}

/** Returns x, y, width and height, of which the last two are negative for a flip. @param {Tag} tag @param {Float64Array} n @param {number} at */
export function spriteBox({ sprite }, n, at) {
  const { width = 0, height = 0, isTurned = false } = sprite ?? {};
  return [n[at], n[at + 1], n[at + 2] * (isTurned ? height : width), n[at + 3] * (isTurned ? width : height)];
}

/** @typedef {{a: number, b: number, c: number, d: number, e: number, f: number}} Matrix */

/** The fields of a DOMMatrix are slow to read. @param {DOMMatrix} matrix @returns {Matrix} */
export const plainMatrix = ({ a, b, c, d, e, f }) => ({ a, b, c, d, e, f });

/**
 * Paints a sprite with its edges on whole pixels of the canvas, so that tiles have no seams.
 * @param {CanvasRenderingContext2D} context
 * @param {Matrix} matrix the context's
 * @param {CanvasImageSource} sheet
 * @param {NonNullable<Tag["sprite"]>} sprite
 * @param {Float64Array} n
 * @param {number} at
 * @param {number} end the place after its last number
 */
export function paintSprite(context, { a, b, c, d, e, f }, sheet, { width, height, isTurned }, n, at, end) {
  let x = n[at];
  let y = n[at + 1];
  let w = n[at + 2] * (isTurned ? height : width);
  let h = n[at + 3] * (isTurned ? width : height);
  if (b === 0 && c === 0) {
    const left = snap(a * x + e);
    const top = snap(d * y + f);
    w = (snap(a * (x + w) + e) - left) / a;
    h = (snap(d * (y + h) + f) - top) / d;
    x = (left - e) / a;
    y = (top - f) / d;
  } else {
    // Slanting edges are smoothed, so tiles overlap by a pixel.
    const [dx, dy] = [Math.sign(w) / Math.hypot(a, b), Math.sign(h) / Math.hypot(c, d)];
    [x, y, w, h] = [x - dx / 2, y - dy / 2, w + dx, h + dy];
  }
  if (w > 0 && h > 0 && !isTurned) {
    context.drawImage(sheet, -n[end - 2], -n[end - 1], width, height, x, y, w, h);
    return;
  }
  context.save();
  if (isTurned) context.transform(0, h, w, 0, x, y);
  else context.transform(w, 0, 0, h, x, y);
  context.drawImage(sheet, -n[end - 2], -n[end - 1], width, height, 0, 0, 1, 1);
  context.restore();
}

/** An edge that two tiles share must round alike for both, although their numbers were rounded apart. @param {number} pixels */
const snap = (pixels) => Math.floor(pixels + 0.4873);
