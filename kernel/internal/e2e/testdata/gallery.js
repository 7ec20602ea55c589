// Run within a play page, to check its frames against the browser's own parser.

const { patchChildren } = await import(new URL("patch.js", location.href));
const frames = [...document.querySelectorAll(".gamebook-frame")];
for (const frame of frames) Object.assign(frame.style, { position: "fixed", top: 0, width: "40px", minHeight: "9px" });

window.counts = { parsed: 0, patches: 0 };
const { parseFromString } = DOMParser.prototype;
DOMParser.prototype.parseFromString = function (...given) {
  counts.parsed++;
  return parseFromString.apply(this, given);
};

const received = new Map();
const { parse } = JSON;
JSON.parse = (text) => {
  const message = parse(text);
  if (message.type === "patch") counts.patches++;
  if (message.type === "widget") received.set(message.id, message.message.parts[0].data);
  return message;
};

const nextFrame = () => new Promise(requestAnimationFrame);

function describe(node) {
  if (node instanceof Text) return JSON.stringify(node.data);
  const attributes = [...node.attributes].map((a) => `${a.namespaceURI ?? ""} ${a.name}=${JSON.stringify(a.value)}`);
  return `\n<${node.namespaceURI} ${node.localName} ${attributes.sort()}>${[...node.childNodes].map(describe)}</>`;
}

/** Returns the first difference between the frames and their sources, or "". */
window.compare = async (sources) => {
  const deadline = performance.now() + 60_000;
  for (const [i, source] of sources.entries()) {
    while (received.get(`frame-${i}`) !== source) {
      if (performance.now() > deadline) return `frame ${i} got\n${received.get(`frame-${i}`)}\nwant\n${source}`;
      await nextFrame();
    }
  }
  await nextFrame();
  for (const [i, source] of sources.entries()) {
    const wanted = document.createElement("div");
    patchChildren(wanted, parseFromString.call(new DOMParser(), source, "image/svg+xml"), "scope-");
    const got = describe(frames[i].querySelector("svg")).replace(/gamebook\d+-/g, "scope-");
    if (got !== describe(wanted.firstChild)) return `frame ${i} shows${got}\nwant${describe(wanted.firstChild)}`;
  }
  return "";
};
