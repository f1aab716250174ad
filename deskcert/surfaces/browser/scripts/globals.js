// A page's own globals, such as `const URL = "/api"` or `function Node() {}`, would hide the browser's.
// Charts often declare `innerWidth` and `scrollY` too, so the scripts ask `visualViewport`.

const {
  Boolean, CSS, Element, Error, Event, Function, HTMLFormElement, HTMLInputElement, JSON, Map, Math, MouseEvent,
  Node, Number, Object, Promise, Reflect, Set, String, SubmitEvent, URL, URLSearchParams,
  addEventListener, getComputedStyle, getSelection, parseFloat, performance,
} = window;
