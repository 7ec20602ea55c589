// Runs a game's WebAssembly, for one tab or for all of a site's. The other side is worker.go in package standalone.

/**
 * @typedef {{leave: () => void, input: (widget: string, message: string) => void, acknowledge: (count: number) => void}} Guest
 * @typedef {{postMessage: (message: unknown) => void, onmessage: ((event: MessageEvent) => void) | null}} Port
 */
{
  const scope = /** @type {any} */ (globalThis);
  const asked = new URL(location.href).searchParams;
  /** @type {Set<Port>} */
  const ports = new Set();
  let ended = "";

  /** @param {unknown} message */
  const tellAll = (message) => {
    for (const port of ports) port.postMessage(message);
  };

  /** @type {Promise<(port: Port, secret: string) => Guest>} */
  const started = new Promise((ready) => {
    scope.gamebook = { ready, print() {} };
  });

  /** @param {Port} port */
  const accept = (port) => {
    /** @type {Promise<Guest> | undefined} */
    let guest;
    ports.add(port);
    if (ended) port.postMessage({ end: ended });
    port.onmessage = async ({ data }) => {
      if (data.join) guest = started.then((join) => join(port, data.join));
      const tab = await guest;
      if (ended || !tab) return;
      if (data.input) tab.input(data.widget, data.input);
      if (data.acknowledge) tab.acknowledge(data.acknowledge);
      if (data.leave && ports.delete(port)) tab.leave();
    };
  };

  /** Reads the file itself, so that a host need not know its type. */
  const download = async () => {
    const response = await fetch(asked.get("game") ?? "");
    if (!response.ok || !response.body) throw new Error(`its file is missing (${response.status})`);
    let loaded = 0;
    const counter = new TransformStream({
      transform(chunk, next) {
        loaded += chunk.length;
        tellAll({ loaded });
        next.enqueue(chunk);
      },
    });
    const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
  };

  const run = async () => {
    scope.importScripts("files.js");
    await scope.installFiles(new URL(".", location.href).pathname);
    scope.importScripts("wasm_exec.js");
    const go = new scope.Go();
    const { instance } = await WebAssembly.instantiateStreaming(download(), go.importObject);
    await go.run(instance);
    return "The game has ended. The browser's console may say why. Close its tabs to start it again.";
  };

  scope.onconnect = (/** @type {MessageEvent} */ event) => accept(event.ports[0]);
  if (!scope.SharedWorkerGlobalScope) accept(scope);
  run()
    .catch((error) => `The game could not be loaded: ${error.message}.`)
    .then((reason) => {
      ended = reason;
      tellAll({ end: reason });
    });
}
