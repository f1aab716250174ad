// A page's own globals, such as `const URL = "/api"` or `function Node() {}`, would hide the browser's.
// Charts often declare `innerWidth` and `scrollY` too, so the scripts ask `visualViewport`.

const {
  Boolean, CSS, Element, Error, Event, Function, HTMLFormElement, HTMLInputElement, IntersectionObserver, Map,
  MouseEvent, MutationObserver, Node, Number, Promise, Set, String, SubmitEvent, URL, URLSearchParams, WeakMap,
  addEventListener, getComputedStyle, getSelection, parseFloat, performance,
} = window;

// Older libraries replace the functions of these, so the scripts use copies.
const [Array, JSON, Math, Object, Reflect] = ["Array", "JSON", "Math", "Object", "Reflect"].map((name) =>
  window.Object.create(null, window.Object.getOwnPropertyDescriptors(window[name])),
);

/** JSON.stringify would call a `toJSON` that the page has given to every array or object. */
function toJson(value) {
  if (typeof value === "string") return JSON.stringify(value.toWellFormed());
  if (typeof value !== "object" || !value) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map((item) => toJson(item)).join(",")}]`;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.map((key) => `${toJson(key)}:${toJson(value[key])}`).join(",")}}`;
}
api.toJson = toJson;
