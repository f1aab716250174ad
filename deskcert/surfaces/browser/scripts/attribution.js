// Marks each write with what set its script off, so that blame does not hang on which timer fired first.
// The mark rides in Content-Language, which needs no CORS preflight. The proxy takes it out again.

const MICROTASK_HOPS = 30;
const READS = /^(GET|HEAD|OPTIONS)$/i;
const LEAVING = /^(pagehide|beforeunload|unload|freeze)$/;
const PLAIN_TYPES = /^($|text\/plain|application\/x-www-form-urlencoded|multipart\/form-data)/;

const { Blob, Request, fetch: nativeFetch, queueMicrotask } = window;
const xhrChains = new WeakMap();
const xhrWrites = new WeakMap();
let touched = false;
let isStartPage = false;
/** The timers and replies that go back to the page's loading, if one of them is running. */
let chain = null;
let entries = 0;

/** Lasts through the promises that follow, and never into another task. */
function enter(entered) {
  const entry = ++entries;
  let hops = 0;
  const hop = () => entry === entries && (++hops < MICROTASK_HOPS ? queueMicrotask(hop) : (chain = null));
  chain = entered;
  queueMicrotask(hop);
}

const runningChain = () => chain ?? xhrChains.get(window.event?.target);

function chainForLater() {
  // Input to one frame may reach another as a message.
  const mayHaveHeard = isStartPage && (window !== window.top || matches(document.activeElement ?? document, "iframe"));
  return runningChain() ?? (touched || mayHaveHeard ? null : { fired: new Set(), sent: new Set(), idles: false });
}

/** A timer that fires twice with no write between waits for work, which may be the agent's. */
function inItsChain(run, kind) {
  const own = chainForLater();
  if (!own) return run;
  return () => {
    own.idles ||= own.fired.has(kind);
    own.fired.add(kind);
    Object.assign(own, { kind, polls: own.sent.has(kind) });
    enter(own);
    run();
  };
}

function resumingItsChain(promise) {
  const own = runningChain() ?? chainForLater();
  return own ? promise.finally(() => enter(own)) : promise;
}

function trigger() {
  const type = window.event?.type ?? "";
  if (LEAVING.test(type) || (type === "visibilitychange" && document.hidden)) return "leave";
  const own = runningChain();
  own?.fired.clear();
  own?.sent.add(own.kind);
  if (own) return isStartPage && !own.idles ? (own.polls ? "poll" : "timer") : "load";
  return touched ? "input" : "load";
}

const mark = (named) => ["Content-Language", `x-deskcert-${named}`];

intercept(window, "fetch", (native, self, values) => {
  let request;
  try {
    if (!READS.test(values[1]?.method ?? values[0]?.method ?? "GET")) request = new Request(...values);
  } catch {
    // The page gets the same error from fetch, as a rejection.
  }
  request?.headers.append(...mark(trigger()));
  return resumingItsChain(Reflect.apply(native, self, request ? [request] : values));
});
for (const name of ["json", "text"]) {
  intercept(window.Response.prototype, name, (...call) => resumingItsChain(Reflect.apply(...call)));
}
intercept(window.XMLHttpRequest.prototype, "open", (native, xhr, values) => {
  xhrWrites.set(xhr, !READS.test(values[0]));
  return Reflect.apply(native, xhr, values);
});
intercept(window.XMLHttpRequest.prototype, "send", (native, xhr, values) => {
  if (xhrWrites.get(xhr) && xhr.readyState === 1) xhr.setRequestHeader(...mark(trigger()));
  xhrChains.set(xhr, chainForLater());
  return Reflect.apply(native, xhr, values);
});
// A beacon takes no headers. Unmarked, it counts as the agent's.
intercept(window.Navigator.prototype, "sendBeacon", (native, self, [url, body]) => {
  const named = trigger();
  if (named === "input") return Reflect.apply(native, self, [url, body]);
  const mode = body instanceof Blob && !PLAIN_TYPES.test(body.type) ? "cors" : "no-cors";
  const options = { method: "POST", body, mode, keepalive: true, credentials: "include", headers: [mark(named)] };
  nativeFetch(url, options).catch(() => {});
  return true;
});
// The agent can steer a page by its address alone.
for (const type of ["hashchange", "popstate"]) addEventListener(type, () => (touched ||= isStartPage), true);
