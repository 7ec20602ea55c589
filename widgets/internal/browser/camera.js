// Finds places in the world of a scene's camera.

/** @import { Scene } from "./form.js" */
import { numberOf, roles } from "./form.js";

/**
 * Returns where a point of the picture lies for its last camera, as Go's List.World does.
 * @param {Scene} scene
 * @param {{x: number, y: number}} point
 */
export function worldOf({ forms, shapes, codes }, { x, y }) {
  const camera = forms.find(({ role, markup }) => role === roles.open && markup.startsWith("<g data-camera="));
  if (!camera) return undefined;
  const trail = forms.find(({ markup }) => markup.startsWith("<g data-trail="));
  let [at, found] = [0, 0];
  for (const form of shapes) {
    if (form === trail) break;
    if (form === camera) found = at;
    at += form.slots;
  }
  const [a, b, c, d, e, f] = Array.from(codes.subarray(found, found + 6), numberOf);
  return { worldX: a * x + c * y + e, worldY: b * x + d * y + f };
}
