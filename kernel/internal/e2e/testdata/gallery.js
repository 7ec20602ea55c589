// Run within a play page, to check its frames against the browser's own parser.

const { patchChildren } = await import(new URL("patch.js", location.href));
const frames = [...document.querySelectorAll(".gamebook-frame")];
for (const frame of frames) Object.assign(frame.style, { position: "fixed", top: 0, width: "40px", minHeight: "9px" });

window.counts = { parsed: 0 };
const { parseFromString } = DOMParser.prototype;
DOMParser.prototype.parseFromString = function (...given) {
  counts.parsed++;
  return parseFromString.apply(this, given);
};

/** Go and JavaScript write very small and very large numbers differently. */
const normal = (value) => value.replace(/gamebook\d+-/g, "scope-").replace(/\d+(\.\d+)?(e[-+]\d+)?/g, (n) => Math.fround(n));

function describe(node) {
  if (node instanceof Text) return JSON.stringify(node.data.trim() && node.parentNode.localName !== "text" ? node.data.trim() : node.data);
  const attributes = [...node.attributes].filter((a) => !a.name.startsWith("xmlns") || node.localName !== "svg");
  const described = attributes.map((a) => `${a.namespaceURI ?? ""} ${a.name}=${JSON.stringify(normal(a.value))}`);
  return `\n<${node.namespaceURI} ${node.localName} ${described.sort()}>${[...node.childNodes].map(describe)}</>`;
}

/** Waits for the frames to show their sources, and returns "" or else the first difference. */
window.compare = async (sources, patienceMs) => {
  const deadline = performance.now() + patienceMs;
  for (const [i, source] of sources.entries()) {
    const holder = document.createElement("div");
    patchChildren(holder, parseFromString.call(new DOMParser(), source, "image/svg+xml"), "scope-");
    const wanted = describe(holder.firstChild);
    const shown = () => describe(frames[i].querySelector("svg") ?? holder);
    while (shown() !== wanted) {
      if (performance.now() > deadline) return `frame ${i} shows${shown()}\nwant${wanted}`;
      await new Promise(requestAnimationFrame);
    }
  }
  return "";
};
