// The page's side of the popups that Chromium draws for a <select> or a picker.

let holding = null;

/** A select with `appearance: base-select` draws its list in the page, where the mouse reaches it. */
api.offerOpenField = (token) => {
  const isNative = (field) => getComputedStyle(field, "::picker(select)").appearance !== "base-select";
  const field = allIn(rootsUnder(document), ":is(select, input):is(:open)").find(isNative);
  if (field) api.offer(field, token);
  return Boolean(field);
};

/** How much of a field is scrolled out of sight, on the left and at the top. */
api.cutAway = async (field) => {
  const [entry] = await new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => (observer.disconnect(), resolve(entries)));
    observer.observe(field);
  });
  const { intersectionRect: shown, boundingClientRect: whole } = entry;
  return entry.isIntersecting ? [shown.x - whole.x, shown.y - whole.y] : [0, 0];
};

api.twoFrames = () => nextFrame().then(nextFrame);

api.listedOption = (select, index, label) => {
  const option = select.options[index];
  return option && fold(option.label) === fold(label) ? option : null;
};

api.clickPinnedOption = () => {
  const pin = pins.at(-1);
  const [option, select] = [pin.control, pin.control.closest("select")];
  if (!select || !unchanged(pin)) return false;
  // Closing the list can commit an option that the arrow keys had only passed.
  held = held.filter((choice) => choice.select !== select);
  const others = select.multiple ? chosenIn(select).filter((other) => other !== option) : [];
  if (!option.selected) api.choose(select, [...others, option]);
  else if (select.multiple) api.choose(select, others);
  return true;
};

function holdValueEvent(event) {
  if (!event.isTrusted || event.composedPath()[0] !== holding?.field) return;
  event.stopImmediatePropagation();
  holding.events.add(event.type);
}

function listenForValues(root) {
  for (const type of ["input", "change"]) root.addEventListener(type, holdValueEvent, true);
}
listenForValues(window);

api.holdValue = (field) => {
  listenForValues(field.getRootNode());
  holding = { field, before: field.value, events: new Set() };
};

api.heldValue = () => holding.field.value;

api.releaseValue = (permitted) => {
  const { field, before, events } = holding;
  holding = null;
  if (!permitted) setValue(field, before);
  for (const type of permitted ? ["input", "change"].filter((type) => events.has(type)) : []) {
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }
};
