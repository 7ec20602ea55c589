// What the attributes of a shape mean on a canvas, and which shapes it can paint as SVG would.

/** @import { Form, Scene, Tag } from "./form.js" */
import { isFree, parseTag, roles, tagOf } from "./form.js";

/** What a shape inherits. @typedef {{fill: string, stroke: string}} Paint */

/** A gradient's own tag, and those of its stops. @typedef {Tag[]} Gradient */

/**
 * Returns the paint of a shape or a group, or with neither that of the picture.
 * @param {Paint} [outer]
 * @param {Form} [form]
 * @returns {Paint}
 */
export function within(outer = { fill: "currentColor", stroke: "none" }, form = undefined) {
  const values = form && tagOf(form).values;
  return { fill: values?.fill ?? outer.fill, stroke: values?.stroke ?? outer.stroke };
}

/** @type {WeakMap<Form[], Map<string, Gradient>>} */
const knownGradients = new WeakMap();

/** Returns those that package scene has defined, by the paint that names them. @param {Scene} scene */
export function gradientsOf({ forms }) {
  let gradients = knownGradients.get(forms);
  if (gradients) return gradients;
  gradients = new Map();
  const start = forms.findIndex(({ role, markup }) => role === roles.open && markup === "<defs>\n");
  for (const { markup } of start < 0 ? [] : forms.slice(start)) {
    const [own, ...stops] = markup.match(/<(?:\w+Gradient|stop) [^>]*>/g)?.map(parseTag) ?? [];
    if (own && stops.every(({ values }) => isColor(values["stop-color"] ?? ""))) gradients.set(`url(#${own.values.id})`, [own, ...stops]);
  }
  knownGradients.set(forms, gradients);
  return gradients;
}

/** Reports whether a canvas reads a colour as SVG does, with no help from the page. @param {string} css */
const isColor = (css) => !/current|var\(|light-dark|inherit|initial|unset|revert/i.test(css) && CSS.supports("color", css);

/** @param {string | undefined} css */
const isPlain = (css) => css === undefined || css === "none" || css === "currentColor" || isColor(css);

/** @type {WeakMap<Form, boolean>} */
const knownForms = new WeakMap();

/**
 * What fades as a whole would need a picture of its own: a group, or a shape with both fill and outline.
 * @param {Form} form
 * @param {Paint} outer
 * @param {Map<string, Gradient>} gradients
 */
export function canPaint(form, outer, gradients) {
  if (isFree(form)) return false;
  const { name, values, sprite } = tagOf(form);
  if (sprite) return true;
  if (values.rx && !CanvasRenderingContext2D.prototype.roundRect) return false; // before iOS 16
  if (values.opacity && name !== "line" && name !== "image") {
    const { fill, stroke } = within(outer, form);
    if (name === "g" || (fill !== "none" && stroke !== "none")) return false;
  }
  let can = knownForms.get(form);
  if (can === undefined) {
    const hasGradient = /^(rect|circle|polygon)$/.test(name) && gradients.has(values.fill ?? "");
    const isLoadable = name !== "image" || /^(data|https?):/.test(values.href ?? "");
    can = name !== "defs" && !values["aria-hidden"] && isLoadable && (hasGradient || isPlain(values.fill)) && isPlain(values.stroke);
    knownForms.set(form, can);
  }
  return can;
}

/**
 * Returns a gradient across the square from 0, 0 to 1, 1.
 * @param {CanvasRenderingContext2D} context
 * @param {Gradient} gradient
 */
export function createGradient(context, [{ name, values }, ...stops]) {
  const [x1, y1, x2, y2, fx, fy] = ["x1", "y1", "x2", "y2", "fx", "fy"].map((key) => Number(values[key]));
  const created = name === "linearGradient" ? context.createLinearGradient(x1, y1, x2, y2) : context.createRadialGradient(fx, fy, 0, 0.5, 0.5, 0.5);
  for (const { values: stop } of stops) {
    context.fillStyle = stop["stop-color"] ?? ""; // and so is written in hexadecimal, if it is opaque
    const clear = /^#/.test(context.fillStyle) ? `${context.fillStyle}00` : "transparent";
    created.addColorStop(Number(stop.offset), stop["stop-opacity"] ? clear : context.fillStyle);
  }
  return created;
}
