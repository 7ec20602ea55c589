// Rebuilds pictures from their differences. Go's packages tabs and picture have the format.

/** @import { Form, Scene } from "./form.js" */
/** @import { Part } from "./transport.js" */
import { keepFile } from "./assets.js";
import { newForm } from "./form.js";

/** @typedef {Part & {stateText: string}} HeldPart */
/** @typedef {{origins: string[], parts: HeldPart[]}} HeldView */

/**
 * All that a widget shows. The first view is for the tabs that no other names.
 * @typedef {{gone: string, views: HeldView[]}} Picture
 */

const hasScene = 1 << 5;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {Scene} */
const noScene = { width: 0, height: 0, forms: [], shapes: [], codes: new Uint32Array() };

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  count() {
    let n = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      n |= (byte & 127) << shift;
      if (!(byte > 127)) return n >>> 0;
    }
  }

  /** @param {number} size */
  take(size) {
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  text(old = "") {
    const [start, end, middle] = [this.count(), this.count(), this.take(this.count())];
    if (start + end === 0) return decoder.decode(middle);
    const before = encoder.encode(old);
    const after = new Uint8Array(start + middle.length + end);
    after.set(before.subarray(0, start));
    after.set(middle, start);
    after.set(before.subarray(before.length - end), start + middle.length);
    return decoder.decode(after);
  }

  /**
   * Returns old itself if nothing has changed.
   * @template T
   * @param {T[]} old
   * @param {(old?: T) => T} read
   * @param {number[]} sources otherwise gains for each item the index of the old one that it is or comes from, or -1
   */
  list(old, read, sources = []) {
    const length = this.count();
    /** @type {T[]} */
    const next = [];
    for (let i = 0; next.length < length; ) {
      const [keep, drop, add] = [this.count(), this.count(), this.count()];
      if (keep === length && keep === old.length) return old;
      if (keep + add === 0 && drop === 0) throw new Error("gamebook: a malformed picture");
      for (const end = i + keep; i < end; i++) {
        next.push(old[i]);
        sources.push(i);
      }
      for (let n = 0; n < add; n++) {
        next.push(read(n < drop ? old[i + n] : undefined));
        sources.push(n < drop ? i + n : -1);
      }
      i += drop;
    }
    return next;
  }

  /** @param {Picture} [old] @returns {Picture} */
  picture(old) {
    return { gone: this.text(old?.gone), views: this.list(old?.views ?? [], (view) => this.view(view)) };
  }

  /** @param {HeldView} [old] @returns {HeldView} */
  view(old) {
    return { origins: this.list(old?.origins ?? [], (origin) => this.text(origin)), parts: this.list(old?.parts ?? [], (part) => this.part(part)) };
  }

  /** @param {HeldPart} [old] @returns {HeldPart} */
  part(old) {
    const changed = this.count();
    const texts = [old?.kind, old?.data, old?.surface, old?.halt, old?.stateText];
    const [kind, data, surface, halt, stateText] = texts.map((text, i) => (changed & (1 << i) ? this.text(text) : (text ?? "")));
    const scene = changed & hasScene ? this.scene(old?.scene) : undefined;
    return { kind: /** @type {Part["kind"]} */ (kind), data, surface, halt, stateText, state: stateText ? JSON.parse(stateText) : undefined, scene };
  }

  /** @param {Scene} old @returns {Scene} */
  scene(old = noScene) {
    const [width, height] = this.count() ? new Float64Array(this.take(16).slice().buffer) : [old.width, old.height];
    const forms = this.list(old.forms, (form) => newForm(this.count(), this.text(form?.markup)));
    /** @type {number[]} */
    const sources = [];
    const readShape = () => forms[this.count()];
    const shapes = old === noScene ? Array.from({ length: this.count() }, readShape) : this.list(old.shapes, readShape, sources);
    const codes = shapes === old.shapes ? old.codes.slice() : codesFrom(old, shapes, sources);
    if (old === noScene) new Uint8Array(codes.buffer).set(this.take(codes.byteLength));
    else this.changes(codes);
    return { width, height, forms, shapes, codes };
  }

  /** @param {Uint32Array} codes */
  changes(codes) {
    for (let at = 0; at < codes.length; at += 8) {
      const mask = this.bytes[this.at++];
      if (mask === 0) at += 8 * this.count();
      for (let i = 0; mask >> i; i++) {
        if (!(mask & (1 << i))) continue;
        const zigzag = this.count();
        codes[at + i] += (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }
}

/**
 * Gives each shape the numbers of its source if that has as many, and else zeros.
 * @param {Scene} old
 * @param {Form[]} shapes
 * @param {number[]} sources
 */
function codesFrom(old, shapes, sources) {
  const starts = [0];
  for (const { slots } of old.shapes) starts.push(starts[starts.length - 1] + slots);
  const codes = new Uint32Array(shapes.reduce((sum, { slots }) => sum + slots, 0));
  let at = 0;
  shapes.forEach(({ slots }, i) => {
    if (old.shapes[sources[i]]?.slots === slots) for (let n = 0; n < slots; n++) codes[at + n] = old.codes[starts[sources[i]] + n];
    at += slots;
  });
  return codes;
}

/**
 * Follows the messages of one connection, of which some may be missing.
 * @param {(widget: string, picture: Picture | undefined) => void} deliver gets no picture if an update has been missed
 * @param {(widget: string) => boolean} isWanted
 * @returns {(message: Uint8Array) => void}
 */
export function follow(deliver, isWanted = () => true) {
  /** @type {Map<number, {widget: string, number: number, picture: Picture}>} */
  const held = new Map();
  return (message) => {
    for (const reader = new Reader(message); reader.at < message.length; ) {
      const [handle, number, size] = [reader.count(), reader.count(), reader.count()];
      const whole = decoder.decode(reader.take(reader.count()));
      const difference = new Reader(reader.take(size));
      const old = held.get(handle);
      const widget = whole || old?.widget;
      if (handle === 0) {
        keepFile(whole, difference.bytes);
      } else if (!widget || size === 0 || !isWanted(widget)) {
        held.delete(handle);
      } else if (whole || number === (old?.number ?? 0) + 1) {
        const picture = difference.picture(whole ? undefined : old?.picture);
        held.set(handle, { widget, number, picture });
        deliver(widget, picture);
      } else {
        deliver(widget, undefined);
      }
    }
  };
}

/**
 * Returns what a picture means to one tab.
 * @param {Picture} picture
 * @param {string} [origin]
 * @returns {import("./transport.js").FromHost}
 */
export function messageOf({ gone, views }, origin = "") {
  if (gone) return { type: "gone", reason: gone };
  return { type: "picture", parts: (views.find((view) => view.origins.includes(origin)) ?? views[0]).parts };
}
