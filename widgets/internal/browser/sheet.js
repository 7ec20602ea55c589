// Adds rules to the page.

/**
 * Returns a function that gives the page these rules, unless it has them.
 * @param {string} css
 * @returns {() => void}
 */
export function styleSheet(css) {
  // Safari constructs style sheets only from iOS 16.4.
  if (!document.adoptedStyleSheets) {
    const style = Object.assign(document.createElement("style"), { textContent: css });
    return () => {
      if (!style.isConnected) document.head.append(style);
    };
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return () => {
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  };
}
