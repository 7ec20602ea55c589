// anywidget takes one module, and runs it anew for each widget. This one loads
// the others once for the page, so that all its widgets share their variables.

/**
 * Returns the default export of anywidget.js.
 * @param {string} version tells these sources from those of another kernel in the same page
 * @param {Record<string, string>} sources by file name. Their imports must not form a cycle.
 */
export async function load(version, sources) {
  /** @type {Record<string, string>} */
  const urls = {};
  /** @param {string} name @returns {string} */
  function link(name) {
    urls[name] ??= URL.createObjectURL(
      new Blob([sources[name].replace(/ from "\.\/(\w+\.js)";$/gm, (_, sibling) => ` from "${link(sibling)}";`)], { type: "text/javascript" }),
    );
    return urls[name];
  }
  const loaded = /** @type {Record<symbol, Promise<{default: unknown}>>} */ (/** @type {unknown} */ (globalThis));
  const key = Symbol.for(`gamebook ${version}`);
  loaded[key] ??= import(link("anywidget.js"));
  return (await loaded[key]).default;
}
