// Lists what a page offers, for drafting a suite: its controls and its login form.

const VERBS = ["delete", "post", "put", "patch"];
const OFFERED = [
  "a, area, button, summary, option, input:is([type=submit], [type=button], [type=image], [type=checkbox])",
  "[role=button], [role=link], [role^=menuitem], [role=tab], [role=switch], [role=option], [onclick]",
  ...VERBS.map((verb) => `:is([hx-${verb}], [data-hx-${verb}]):not(form)`),
].join(", ");
const MOST_OFFERED = 1500;
const MOST_LOOKED_AT = 5000;

const firstAttribute = (element, ...names) => names.map((name) => attribute(element, name)).find(Boolean);
const absolute = (address) => URL.parse(address, document.baseURI)?.href ?? "";
const treeParent = (node) => (isShadowRoot(parentNode(node)) ? parentNode(node).host : parentOf(node));
const choiceOf = (element) => (element.localName === "option" ? element.closest("select") : null);

/** Ids with numbers or colons are mostly generated, and differ at the next visit. */
function cssOf(element) {
  const tag = CSS.escape(element.localName);
  const [id, name] = [attribute(element, "id"), attribute(element, "name")];
  const known = [
    /^[a-z][a-z_-]*$/i.test(id ?? "") && `#${id}`,
    /^[\w.[\]-]+$/.test(name ?? "") && `${tag}[name="${name}"]`,
    ...["submit", "password"].map((type) => attribute(element, "type") === type && `${tag}[type=${type}]`),
  ];
  const root = element.getRootNode();
  const unique = known.find((selector) => selector && root.querySelectorAll(selector).length === 1);
  const parent = isElement(parentNode(element)) ? parentNode(element) : treeParent(element);
  if (root === document && (unique || !parent || tag === "body")) return unique ?? tag;
  const twins = [...parentNode(element).children].filter((other) => other.localName === element.localName);
  return `${cssOf(parent)} > ${tag}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : ""}`;
}

/** A row's buttons are often transparent until the pointer is on them. */
const canBeUsed = (element) =>
  isShown(element) ||
  (element.checkVisibility({ visibilityProperty: true }) &&
    element.getBoundingClientRect().width > 1 &&
    getComputedStyle(element).pointerEvents !== "none");

function labelOf(element) {
  const [name, written] = [nameOf(element) || iconNameIn(element), fold(element.textContent)];
  // A style sheet's capitals are not in the name that a selector sees.
  return name.toLowerCase() === written.toLowerCase() ? written : name;
}

/** The write that the markup declares: by htmx, by Rails and Turbo, or by a form. */
function declaredBy(element, href) {
  const form = isSubmit(element) ? element.form : null;
  for (const owner of [element, form].filter(Boolean)) {
    for (const verb of VERBS) {
      const address = firstAttribute(owner, `hx-${verb}`, `data-hx-${verb}`);
      const mark = owner === element ? `:is([hx-${verb}], [data-hx-${verb}])` : "";
      if (address) return { method: verb, url: absolute(address), body: "", mark };
    }
  }
  const method = firstAttribute(element, "data-method", "data-turbo-method")?.toLowerCase();
  if (href && VERBS.includes(method)) return { method, url: href, body: "", mark: ":is([data-method], [data-turbo-method])" };
  const sent = formSentBy(element);
  if (!sent) return null;
  // What happens to be chosen in a form says nothing about its button.
  const body = new URLSearchParams(sent.body);
  for (const field of form ? own(HTMLFormElement, "elements")(form) : []) {
    if (matches(field, "select, :checked")) body.delete(field.name);
  }
  return { method: "post", url: sent.url, body: String(body), mark: "" };
}

/** A bulk action needs a ticked row before it, and its form's button after it. */
function bulkSteps(select) {
  const scope = select.form ?? document;
  const box = ["tbody input[type=checkbox]", "input[type=checkbox]"].flatMap((kind) => shownIn([scope], kind))[0];
  const beside = chainOf(select).slice(1, 4).flatMap((around) => shownIn([around], BUTTONS));
  const follows = (button) => select.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
  const button = beside.find(follows) ?? (select.form && defaultButton(select.form));
  return { tick: box && !box.checked ? cssOf(box) : "", submit: button ? cssOf(button) : "" };
}

function offerOf(element) {
  const select = choiceOf(element);
  const written = matches(element, "a, area") ? attribute(element, "href") : null;
  const href = written && written !== "#" ? absolute(written) : "";
  const chain = chainOf(element);
  const classes = (at) => `${at.localName}.${(attribute(at, "class") ?? "").replace(/\d+|\b(odd|even)\b/g, "")}`;
  const field = select ?? (isSubmit(element) ? element : null);
  return {
    role: roleOf(element),
    name: labelOf(element),
    css: cssOf(select ?? element),
    place: chain.slice(0, 2).map((at) => CSS.escape(at.localName)).reverse().join(" > "),
    look: chain.slice(0, 4).map(classes).join(" "),
    shown: canBeUsed(select ?? element),
    disabled: matches(element, ":disabled, [aria-disabled=true]"),
    href: href.startsWith("http") ? href : "",
    toAnchor: !written?.startsWith("#") || Boolean(document.getElementById(written.slice(1))),
    inNewTab: matches(element, "[target]:not([target=_self]), [download]"),
    asksFirst: matches(element, "[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*=confirm]"),
    opens: matches(element, "summary, [aria-haspopup], [aria-expanded=false], [role=tab], [data-toggle], [data-bs-toggle]"),
    submits: isSubmit(element) && Boolean(element.form),
    field: field?.name ? [field.name, element.value] : null,
    declared: declaredBy(element, href),
    choice: select && { value: (optionOf(select, element.value) === element && element.value) || fold(element.label), ...bulkSteps(select) },
  };
}

function loginForm(roots) {
  const password = shownIn(roots, "input[type=password]")[0];
  const texts = shownIn(roots, "input").filter((field) => /^(text|email|tel)$/.test(field.type));
  const before = (field) => !(field.compareDocumentPosition(password) & Node.DOCUMENT_POSITION_PRECEDING);
  const user = password
    ? texts.findLast((field) => field.form === password.form && before(field))
    : texts.find((field) => matches(field, "[type=email], [autocomplete~=username], [name*=user i], [name*=login i]"));
  const form = (password ?? user)?.form;
  const button = form && defaultButton(form);
  const [userCss, passwordCss, submit] = [user, password, button].map((at) => (at && isShown(at) ? cssOf(at) : ""));
  return { user: userCss, password: passwordCss, submit };
}

api.survey = () => {
  const roots = rootsUnder(document);
  const looksLikeOne = (element) => looksClickable(element) && !controlOf(element) && !element.querySelector(OFFERED);
  const plain = allIn(roots, "div, span, li, tr, i, svg, img").slice(0, MOST_LOOKED_AT).filter(looksLikeOne);
  // A long list of choices is data, such as countries, and no menu of actions.
  const marked = allIn(roots, OFFERED).filter((element) => (choiceOf(element)?.length ?? 0) < 40);
  const heading = ["main h1", "h1", "h2"].flatMap((kind) => shownIn(roots, kind)).map(textOf).find(Boolean);
  const firstLine = (document.body?.innerText ?? "").split("\n").map(fold).find(Boolean);
  const survey = {
    heading: (heading ?? firstLine ?? "").slice(0, 80).trim(),
    controls: [...new Set([...marked, ...plain])].slice(0, MOST_OFFERED).map(offerOf),
    login: loginForm(roots),
  };
  return toJson(survey);
};

/** A new tab can be slow to ask for its page, and would then ask after the control's trial is over. */
api.keepToOneTab = () => {
  window.open = (address) => (address && location.assign(address), null);
  const stayHere = (event) => {
    for (const at of [...event.composedPath(), event.submitter]) {
      if (isElement(at) && matches(at, "a, area, form")) Element.prototype.setAttribute.call(at, "target", "_self");
      if (isElement(at) && matches(at, "[formtarget]")) at.setAttribute("formtarget", "_self");
    }
  };
  for (const type of ["click", "submit"]) addEventListener(type, stayHere, true);
};
