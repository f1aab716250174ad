// What kind of thing an element is. Roles here are the fallback for elements that
// Chromium leaves out of its accessibility tree, such as those under aria-hidden.

const ACTING_ROLES = new Set(
  "button link menuitem menuitemcheckbox menuitemradio option checkbox radio switch tab treeitem".split(" "),
);
const FIELD_ROLES = new Set("textbox searchbox combobox listbox slider spinbutton".split(" "));
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button",
  checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
};
const TAG_ROLES = {
  button: "button", summary: "button", textarea: "textbox", select: "combobox", option: "option",
  form: "form", dialog: "dialog", img: "img", tr: "row", td: "cell", li: "listitem", p: "paragraph",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
};

// A form's fields hide its own properties: with <input name="parentNode">, form.parentNode is that input.
const own = (type, property) => {
  const { get, value } = Object.getOwnPropertyDescriptor(type.prototype, property);
  return (node, ...values) => (get ?? value).call(node, ...values);
};
const parentNode = own(Node, "parentNode");
const matches = own(Element, "matches");
const attribute = own(Element, "getAttribute");

// Not instanceof: an element that a script draws into a frame keeps the classes of the script's window.
const nodeType = own(Node, "nodeType");
const isOfType = (type) => (value) => Boolean(value?.nodeType) && value !== window && nodeType(value) === type;
const [isElement, isText] = [Node.ELEMENT_NODE, Node.TEXT_NODE].map(isOfType);
const isShadowRoot = (node) => isOfType(Node.DOCUMENT_FRAGMENT_NODE)(node) && Boolean(node.host);
Object.assign(api, { isElement, isText, Event });

const fold = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const slotted = (element) => [...element.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes());
const textOf = (element) =>
  fold(element.innerText || element.textContent) || fold(slotted(element).map((at) => at.textContent).join(" "));

const intercept = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

const shadowRoots = new WeakMap();
const shadowOf = (element) => element?.shadowRoot ?? shadowRoots.get(element);
api.shadowOf = shadowOf;
intercept(Element.prototype, "attachShadow", (native, host, values) => {
  shadowRoots.set(host, Reflect.apply(native, host, values));
  return shadowRoots.get(host);
});

/** A closed root that was written in the markup is known only to the browser. Says whether it is news. */
api.learnRoot = (root) => !shadowRoots.has(root.host) && Boolean(shadowRoots.set(root.host, root));

function slotOf(node) {
  const slots = shadowOf(parentNode(node))?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node));
}

/** Hit tests credit slotted text to its host, while events start at the slot. */
function slotUnder(hit, spot) {
  const range = document.createRange();
  const holds = ({ left, right, top, bottom }) =>
    spot[0] >= left - 1 && spot[0] <= right + 1 && spot[1] >= top - 1 && spot[1] <= bottom + 1;
  for (const child of spot && shadowOf(hit) ? hit.childNodes : []) {
    range.selectNode(child);
    if (isText(child) && [...range.getClientRects()].some(holds)) return slotOf(child) ?? hit;
  }
  return hit;
}

function parentOf(node) {
  const parent = slotOf(node) ?? parentNode(node);
  if (isShadowRoot(parent)) return parent.host;
  return isElement(parent) ? parent : null;
}

function chainOf(node) {
  const chain = [];
  for (let at = isElement(node) ? node : parentOf(node); at; at = parentOf(at)) chain.push(at);
  return chain;
}

function roleOf(element) {
  const written = fold(attribute(element, "role")).split(" ")[0];
  if (written && written !== "none" && written !== "presentation") return written;
  if (element.localName === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (matches(element, "a[*|href], area[href]")) return "link";
  if (element.isContentEditable && !parentOf(element)?.isContentEditable) return "textbox";
  return TAG_ROLES[element.localName] ?? "generic";
}

const labelsOf = (element) => (matches(element, "form") ? [] : (element.labels ?? []));
const isControl = (element) => ACTING_ROLES.has(roleOf(element)) || FIELD_ROLES.has(roleOf(element));
const controlOf = (node) => chainOf(node).find(isControl);

const takesText = (element) =>
  element.isContentEditable ||
  element.localName === "textarea" ||
  (element.localName === "input" && !["button", "checkbox", "radio"].includes(INPUT_ROLES[element.type]));

function looksClickable(element) {
  if (element.onclick || attribute(element, "tabindex") === "0") return true;
  const pointer = (at) => at && getComputedStyle(at).cursor === "pointer";
  return pointer(element) && !pointer(parentOf(element));
}

/** Null for a selector that only Playwright understands. */
function matchesCss(element, selector) {
  try {
    return matches(element, selector);
  } catch {
    return null;
  }
}

function focusWithin(root) {
  const focused = root.activeElement;
  return (shadowOf(focused) && focusWithin(shadowOf(focused))) ?? focused;
}
