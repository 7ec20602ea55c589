// Makes part of the page equal to parsed markup, changing only what differs.
// All markup reaches the page by the rules here, so only what cannot run gets through.

export const svgNamespace = "http://www.w3.org/2000/svg";
const htmlNamespace = "http://www.w3.org/1999/xhtml";
const mathNamespace = "http://www.w3.org/1998/Math/MathML";

const svgElements = new Set(
  `svg g defs symbol use title desc rect circle ellipse line polyline polygon path
  text tspan textPath image marker pattern clipPath mask linearGradient radialGradient
  stop filter animate animateMotion animateTransform mpath set`.split(/\s+/),
);
const htmlElements = new Set(
  `p br hr h1 h2 h3 h4 h5 h6 blockquote pre code em strong del sub sup span div a img
  ul ol li dl dt dd table caption thead tbody tfoot tr th td b i u s small kbd samp mark
  abbr q cite center figure figcaption section article header footer details summary
  progress meter`.split(/\s+/),
);
const htmlAttributes = new Set(
  `href src alt title align start class style colspan rowspan width height open
  value min max`.split(/\s+/),
);
const mathElements = new Set(
  `math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover
  munderover mtable mtr mtd`.split(/\s+/),
);
const mathAttributes = new Set(
  `display mathvariant stretchy movablelimits accent linethickness lspace rspace width
  class style`.split(/\s+/),
);

const textElements = new Set(["text", "tspan", "textPath", "title", "desc"]);

/** @typedef {Pick<Attr, "name" | "localName" | "namespaceURI" | "value">} Attribute */

/** @param {string} name of an element */
const isAllowedInSVG = (name) => svgElements.has(name) || /^fe[A-Z]/.test(name);

/**
 * White space between shapes is left out, as it would double the nodes of a picture.
 * @param {string} text
 * @param {string} parent the name of an SVG element
 */
const isPadding = (text, parent) => !textElements.has(parent) && text.trim() === "";

/** @param {Node} node */
function isAllowed(node) {
  if (node instanceof Text) {
    const parent = node.parentElement;
    return parent?.namespaceURI !== svgNamespace || !isPadding(node.data, parent.localName);
  }
  if (!(node instanceof Element)) return false;
  if (node.namespaceURI === mathNamespace) return mathElements.has(node.localName);
  return node.namespaceURI === svgNamespace
    ? isAllowedInSVG(node.localName)
    : node.namespaceURI === htmlNamespace && htmlElements.has(node.localName);
}

/**
 * @param {Element} element
 * @param {string} url
 */
function isSafeURL(element, url) {
  const protocol = URL.canParse(url, "https://relative.invalid")
    ? new URL(url, "https://relative.invalid").protocol
    : "";
  const isWeb = protocol === "http:" || protocol === "https:";
  switch (element.localName) {
    case "a":
      return isWeb || protocol === "mailto:";
    case "img":
    case "image":
      return isWeb || protocol === "data:";
    default:
      return false;
  }
}

/**
 * Returns the value that an attribute gets on the page, or null to leave it out.
 * @param {Element} element
 * @param {Attribute} attribute
 * @param {string} scope
 */
function safeValue(element, { localName: name, value }, scope) {
  const isSVG = element.namespaceURI === svgNamespace;
  const allowed = element.namespaceURI === mathNamespace ? mathAttributes : htmlAttributes;
  if (isSVG ? /^on/i.test(name) : !allowed.has(name)) return null;
  if (name === "id") return scope + value;
  if (name === "href" || name === "src") {
    if (isSVG && value.startsWith("#")) return `#${scope}${value.slice(1)}`;
    return isSafeURL(element, value) ? value : null;
  }
  if (name === "attributeName" && /^\s*on|href/i.test(value)) return null;
  if (!value.includes("url(")) return value;
  return value.replace(/url\((["']?)#/g, `url($1#${scope}`);
}

/**
 * @param {Element} live
 * @param {Attribute} attribute
 * @param {string} scope
 */
export function patchAttribute(live, attribute, scope) {
  const value = safeValue(live, attribute, scope);
  if (value === null) {
    live.removeAttribute(attribute.name);
  } else if (live.getAttribute(attribute.name) !== value) {
    live.setAttributeNS(attribute.namespaceURI, attribute.name, value);
  }
}

/**
 * @param {Element} live
 * @param {Element} wanted
 * @param {string} scope
 */
function patchAttributes(live, wanted, scope) {
  for (const name of live.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) live.removeAttribute(name);
  }
  for (const attribute of wanted.attributes) patchAttribute(live, attribute, scope);
  // Following a link in this tab would leave the game.
  if (live instanceof HTMLAnchorElement) {
    live.target = "_blank";
    live.rel = "noopener noreferrer";
  }
}

/**
 * @param {Node} live
 * @param {Node} wanted
 */
function isSameKind(live, wanted) {
  return live instanceof Element && wanted instanceof Element
    ? live.localName === wanted.localName &&
        live.namespaceURI === wanted.namespaceURI
    : live instanceof Text && wanted instanceof Text;
}

/**
 * Makes the children of live equal to what is allowed of those of wanted.
 * @param {Element} live
 * @param {Node} wanted
 * @param {string} scope goes before each id, so that pictures cannot clash
 */
export function patchChildren(live, wanted, scope) {
  let current = live.firstChild;
  for (let next = wanted.firstChild; next; next = next.nextSibling) {
    if (!isAllowed(next)) continue;
    if (!current || !isSameKind(current, next)) {
      const created =
        next instanceof Element
          ? document.createElementNS(next.namespaceURI, next.localName)
          : document.createTextNode("");
      if (current) current.replaceWith(created);
      else live.append(created);
      current = created;
    }
    if (current instanceof Element && next instanceof Element) {
      patchAttributes(current, next, scope);
      patchChildren(current, next, scope);
    } else if (current.nodeValue !== next.nodeValue) {
      current.nodeValue = next.nodeValue;
    }
    current = current.nextSibling;
  }
  while (current) {
    const surplus = current;
    current = current.nextSibling;
    surplus.remove();
  }
}
