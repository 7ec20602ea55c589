// JupyterLab loads this as a classic script, and expects a container of webpack's module federation.
{
  const here = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  const page = /** @type {{_JUPYTERLAB?: Record<string, object>}} */ (globalThis);
  page._JUPYTERLAB ??= {};
  page._JUPYTERLAB.gamebook = {
    init() {},
    async get() {
      const { plugin } = await import(new URL("plugin.js", here).href);
      return () => ({ __esModule: true, default: plugin });
    },
  };
}
