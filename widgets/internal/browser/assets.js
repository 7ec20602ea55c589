// The pictures and sounds that this tab has been sent. Go's package tabs sends each before what names it.

/** @typedef {{name: string, type: string, bytes: Uint8Array, url?: string}} File */

const scheme = "gamebook-file:";

/** @type {Map<string, File>} by hash */
const files = new Map();

/** @param {string} id a hash, a type and a name, with spaces between @param {Uint8Array} bytes */
export function keepFile(id, bytes) {
  const [hash, type, ...words] = id.split(" ");
  const name = words.join(" ");
  if (files.has(hash)) return;
  for (const [old, file] of files) if (file.name === name) files.delete(old);
  files.set(hash, { name, type, bytes: bytes.slice() });
}

/** @param {string} url */
export const fileAt = (url) => files.get(url.slice(scheme.length));

/** Returns a URL that the browser can load. A play page allows no blob: URLs. @param {string} url */
export function loadable(url) {
  if (!url.startsWith(scheme)) return url;
  const file = fileAt(url);
  if (!file) return "data:,";
  if (!file.url) {
    let text = "";
    for (let at = 0; at < file.bytes.length; at += 8192) text += String.fromCharCode(...file.bytes.subarray(at, at + 8192));
    file.url = `data:${file.type};base64,${btoa(text)}`;
  }
  return file.url;
}
