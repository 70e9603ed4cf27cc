// The page as a reader sees it, as plain HTML of at most `most` characters.
// This runs in a world of its own, where the page's scripts cannot replace what it calls.
(most) => {
  const inert = document.implementation.createHTMLDocument("");
  const UNSEEN = new Set(["script", "style", "noscript", "template", "iframe"]);

  const childrenOf = (element) => {
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  };

  const copyOf = (element) => {
    if (element.matches('script[type="application/ld+json"], title, meta, base')) {
      return inert.importNode(element, true);
    }
    const copy = inert.importNode(element, false);
    if (UNSEEN.has(element.localName)) return copy;
    const style = getComputedStyle(element);
    const showsText = style.visibility === "visible" && parseFloat(style.fontSize) > 0;
    const isShown = element === document.head || (style.display !== "none" && style.contentVisibility !== "hidden");
    copy.removeAttribute("style");
    for (const child of isShown ? childrenOf(element) : []) {
      if (child.nodeType === Node.ELEMENT_NODE) copy.append(copyOf(child));
      else if (child.nodeType === Node.TEXT_NODE && showsText) copy.append(child.data);
    }
    // Left in, empty and marked, so that extraction counts it.
    if (!isShown || (!showsText && !copy.hasChildNodes())) copy.setAttribute("hidden", "");
    return copy;
  };

  return `<!doctype html>${copyOf(document.documentElement).outerHTML}`.slice(0, most);
}
