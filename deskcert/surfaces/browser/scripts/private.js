// Reads what a document shows, and where. It changes nothing, and is never told a secret.
// It is sent with each call, since a frame that may run no scripts has no page script.
(() => {
  const shadowOf = globalThis[Symbol.for("deskcert")]?.shadowOf ?? ((element) => element.shadowRoot);
  const { getComputedStyle } = window;
  const UNSHOWN = /^(script|style|template|noscript)$/;
  const SCRIPT_OR_TOKEN = /^on|^srcdoc$|nonce|token|csrf|xsrf|secret|session|passw|api.?key|auth(?!or\b)/i;
  const VALUELESS = /^(checkbox|radio|button|submit|reset|image)$/;
  const range = document.createRange();
  const isElement = (node) => node.nodeType === document.ELEMENT_NODE;
  const isText = (node) => [document.TEXT_NODE, document.CDATA_SECTION_NODE].includes(node.nodeType);
  const isField = (node) => /^(input|textarea|select)$/.test(node.localName);
  const childrenOf = (node) => {
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    return assigned.length ? assigned : ((isElement(node) && shadowOf(node)) || node).childNodes;
  };

  function below(node, found = []) {
    found.push(node);
    if (!UNSHOWN.test(node.localName)) for (const child of childrenOf(node)) below(child, found);
    return found;
  }

  function boxesOf(node, start = 0, end = node.length) {
    if (isText(node)) {
      // Moving one end from another node would compare the two, by counting their siblings.
      range.selectNodeContents(node);
      range.setStart(node, Math.min(start, node.length));
      range.setEnd(node, Math.min(end, node.length));
    }
    const owner = isText(node) ? (node.parentElement ?? node.parentNode?.host) : node;
    if (!owner || getComputedStyle(owner).visibility !== "visible") return [];
    return [...(isText(node) ? range : node).getClientRects()]
      .filter((box) => box.width && box.bottom > 0 && box.top < visualViewport.height)
      .filter((box) => box.right > 0 && box.left < visualViewport.width)
      .map((box) => [box.x, box.y, box.width, box.height]);
  }

  const valuesOf = (field) =>
    field.localName === "select" ? [...field.selectedOptions].map((option) => option.label) : [field.value];

  /** Each is [text, node]. A block's edge is a line break without a node. */
  function piecesOf(node, pieces = []) {
    if (isText(node)) pieces.push([node.data, node]);
    const style = isElement(node) && getComputedStyle(node);
    if (!style || style.display === "none") return pieces;
    const edge = () => (/^(inline|contents)/.test(style.display) && node.localName !== "br") || pieces.push(["\n"]);
    const drawn = (text) => text && pieces.push([` ${text} `, node]);
    const generated = (side) => /^.*"/.exec(getComputedStyle(node, side).content)?.[0].replaceAll('"', "");
    edge();
    drawn(generated("::before"));
    if (node.localName === "select") drawn([...node.options].map((option) => option.label).join("\n"));
    else if (isField(node)) drawn((node.type !== "password" && node.value) || node.placeholder);
    else if (node.localName === "img") drawn(node.alt);
    else for (const child of childrenOf(node)) piecesOf(child, pieces);
    drawn(generated("::after"));
    edge();
    return pieces;
  }

  function markupOf(node) {
    const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt()};`);
    if (isText(node)) return escaped(node.data);
    if (!isElement(node)) return "";
    const name = node.localName;
    const attributes = new Map(node.getAttributeNames().map((key) => [key, node.getAttribute(key)]));
    if (name === "input") attributes.set("value", node.value);
    const concealed = name === "meta" ? "content" : /^(hidden|password)$/.test(node.type) && "value";
    const written = [...attributes].map(([key, value]) => {
      const hidden = value && (key === concealed || SCRIPT_OR_TOKEN.test(key));
      return ` ${key}="${hidden ? "[REDACTED]" : escaped(value)}"`;
    });
    const inner = name === "textarea" ? escaped(node.value) : [...childrenOf(node)].map(markupOf).join("");
    const isVoid = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/.test(name);
    return `<${name}${written.join("")}>${isVoid ? "" : `${UNSHOWN.test(name) ? "" : inner}</${name}>`}`;
  }

  /** Playwright has found all but those in closed shadow roots. */
  function selected(found, selector) {
    const elements = new Set(found);
    try {
      for (const root of below(document).filter(isElement).map(shadowOf)) {
        if (root?.mode === "closed") root.querySelectorAll(selector).forEach((element) => elements.add(element));
      }
    } catch {
      // Only Playwright understands this selector.
    }
    const nodes = [...elements].flatMap((element) => below(element));
    const values = nodes.flatMap((node) => {
      if (isText(node)) return node.parentElement?.closest("select") ? [] : [node.data];
      if (!isElement(node)) return [];
      if (isField(node)) return VALUELESS.test(node.type) ? [] : valuesOf(node);
      return ["alt", "title", "aria-label"].map((name) => node.getAttribute(name));
    });
    const wholes = [...elements].filter((element) => !isField(element)).map((element) => element.textContent);
    return {
      values: [...new Set([...wholes.filter((text) => text.length < 200), ...values])].filter(Boolean),
      boxes: nodes.flatMap((node) => (isText(node) || isElement(node) ? boxesOf(node) : [])),
    };
  }

  /** Each part is [piece, start, end], in order. Offsets count code points, as Python's do. */
  function places(pieces, parts) {
    const spansByPiece = new Map();
    for (const [index, ...span] of parts) {
      if (!spansByPiece.has(index)) spansByPiece.set(index, []);
      spansByPiece.get(index).push(span);
    }
    return [...spansByPiece].flatMap(([index, spans]) => {
      const [text, node] = pieces[index];
      if (!node || !isText(node)) return node ? boxesOf(node) : [];
      const units = [0];
      for (const character of text) units.push(units.at(-1) + character.length);
      return shownOf(node, spans.map((span) => span.map((at) => units[at] ?? text.length)));
    });
  }

  /** Each measuring costs as much as the text has lines, so a run of spans off the screen is dropped whole. */
  function shownOf(node, spans) {
    const boxes = boxesOf(node, spans[0][0], spans.at(-1)[1]);
    if (spans.length === 1 || !boxes.length) return boxes;
    const half = spans.length >> 1;
    return [...shownOf(node, spans.slice(0, half)), ...shownOf(node, spans.slice(half))];
  }

  const pieces = () => (document.documentElement ? piecesOf(document.documentElement) : []);
  return {
    selected,
    pieces,
    text: () => pieces().map(([text]) => text).join(""),
    passwords: () => below(document).flatMap((node) => (isField(node) && node.type === "password" ? [node.value] : [])),
    markup: () => (document.documentElement ? markupOf(document.documentElement) : ""),
    places,
  };
})()
