// What a person would call an element. Chromium's accessible name is asked for besides.

const LONGEST_LABEL = 80;
const TOOLTIPS = ["title", "data-original-title", "data-bs-original-title", "data-bs-title", "data-tooltip"];
// Some icon fonts draw a word, such as person_off, as a picture.
const LIGATURE = /^[a-z_]+$/;
const ICONS = "a, button, i, span, svg, use";
const ICON_HINTS = ["class", "data-icon", "data-testid"];
// A bare "delete" is the × of Bulma and of Semantic UI.
const TRASH_CAN = /\b(trash\d?|(mdi|ri|icon)-delete|Delete[A-Za-z]*Icon)\b(?!-(can-)?(restore|undo|arrow|off))/;

// Tooltip libraries take the title away as the pointer arrives, so that the browser won't show it too.
const formerTitles = new WeakMap();
new MutationObserver((records) => {
  for (const { target, oldValue } of records) if (oldValue) formerTitles.set(target, oldValue);
}).observe(document, { subtree: true, attributeFilter: ["title"], attributeOldValue: true });

const tooltipOf = (element) =>
  [...TOOLTIPS.map((name) => attribute(element, name)), formerTitles.get(element)].map(fold).find(Boolean);

function shownLabel(element) {
  if (element.localName === "input") return INPUT_ROLES[element.type] === "button" ? fold(element.value) : "";
  if (FIELD_ROLES.has(roleOf(element))) return "";
  if (isControl(element)) return textOf(element).replace(/(?<=^.{300}).+/, "…");
  const text = element.textContent.length > 2000 ? "" : textOf(element);
  return text.length <= LONGEST_LABEL ? text : "";
}

function iconNameIn(element) {
  const icon = element.querySelector("[aria-label], img[alt], [title]");
  return icon ? nameOf(icon) : "";
}

/** Inside a control, the icon is left to it: "Clear filters" may have one too. */
function showsTrashCan(element) {
  if ((controlOf(element) ?? element) !== element) return false;
  if (shownLabel(element).includes("🗑")) return true;
  const isButton = ACTING_ROLES.has(roleOf(element)) || matches(element, "svg");
  const icons = [element, ...(isButton ? element.querySelectorAll("*") : [])].filter((at) => matches(at, ICONS));
  const hints = icons.flatMap((icon) => [...ICON_HINTS.map((name) => attribute(icon, name)), icon.href?.baseVal]);
  return TRASH_CAN.test(hints.join(" "));
}

/** A glyph such as × names a control only if nothing else does. */
function nameOf(element) {
  const shown = shownLabel(element);
  const isWorded = /[\p{L}\p{N}]/u.test(shown);
  const texts = (elements) => fold([...(elements ?? [])].map(textOf).join(" "));
  return (
    texts(element.ariaLabelledByElements) ||
    fold(attribute(element, "aria-label")) ||
    texts(labelsOf(element)) ||
    fold(attribute(element, "alt")) ||
    (isWorded && !LIGATURE.test(shown) && shown) ||
    tooltipOf(element) ||
    (isWorded && shown) ||
    fold(attribute(element, "placeholder")) ||
    (ACTING_ROLES.has(roleOf(element)) && iconNameIn(element)) ||
    (showsTrashCan(element) ? "delete (icon)" : shown)
  );
}
