// Tells when a page has finished reacting: loaded, no timer about to fire, nothing changing.
// Short timers and animations are run ahead, and not waited out.

const SHORT_TIMER_MS = 1500;
const SHORT_ANIMATION_MS = 1000;
const ANIMATION_TICK_MS = 50;
const CLOCK_TICK_MS = 500;
const SAME_MOMENT_MS = 20;
// The page may send its time to the app.
const MOST_AHEAD_MS = 10000;
const UNDO_WINDOW_MS = 30000;
const THINKING_MS = 60000;
const SHORTEST_TICK_MS = 250;
const MOST_HURRIED = 120;
const WORKER_REPLY_MS = 300;
const NAVIGATION_START_MS = 100;

const { setTimeout: nativeTimeout, clearTimeout: nativeClear, requestAnimationFrame: nativeFrame } = window;
const now = performance.now.bind(performance);
const timers = new Map();
const intervals = new Map();
const ownKinds = new Set();
const firings = new Map();
const loops = new Set();
let inCausedTimer = false;
let changes = 0;
let busyUntil = 0;
let restless = false;
let aheadMs = 0;
let lastFrameAsked = -Infinity;

function noteInput() {
  touched = true;
  firings.clear();
}

const kindOf = (callback, delay) => `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;

/** A timer is the page's own if it set one like it before any input. */
function isPrompted(kind) {
  if (!touched) ownKinds.add(kind);
  return !ownKinds.has(kind);
}

const stayBusy = (ms) => (busyUntil = Math.max(busyUntil, now() + ms));

intercept(window, "setTimeout", (native, self, [callback, delay = 0, ...values]) => {
  if (typeof callback !== "function") return native(callback, delay, ...values);
  const kind = kindOf(callback, delay);
  const caused = pins.length > 0 || inCausedTimer;
  // Hovering and scrolling pin nothing, and are the agent's doing all the same.
  const own = !caused && Boolean(chainForLater()) && !/^(pointer|mouse|wheel|scroll)/.test(window.event?.type);
  const run = inItsChain(() => callback.apply(window, values), kind);
  const fire = () => {
    timers.delete(id);
    // The same timer firing again and again with no input is a clock or a poll.
    firings.set(kind, (firings.get(kind) ?? 0) + 1);
    if (!caused && (firings.get(kind) > 1 || (own && delay >= CLOCK_TICK_MS))) loops.add(kind);
    inCausedTimer = caused && firings.get(kind) < 3;
    try {
      run();
    } finally {
      inCausedTimer = false;
    }
  };
  const id = native(fire, delay);
  const timer = { delay: Number(delay) || 0, kind, caused, own, prompted: isPrompted(kind) || caused, fire };
  timers.set(id, { ...timer, dueAt: now() + aheadMs + timer.delay });
  return id;
});
intercept(window, "setInterval", (native, self, [callback, delay = 0, ...values]) => {
  if (typeof callback !== "function") return native(callback, delay, ...values);
  const kind = kindOf(callback, delay);
  const run = inItsChain(() => callback.apply(window, values), kind);
  const interval = { delay: Number(delay) || 0, prompted: isPrompted(kind), afterInput: touched };
  interval.fire = () => ((interval.hasFired = true), run());
  const id = native(interval.fire, delay);
  intervals.set(id, interval);
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  intercept(window, name, (native, self, [id]) => (timers.delete(id), intervals.delete(id), native(id)));
}

// A debounce or a countdown reads the clock when its timer fires, so every clock moves with the timers.
const readAhead = (...call) => Reflect.apply(...call) + aheadMs;
intercept(window.Date, "now", readAhead);
intercept(window.Performance.prototype, "now", readAhead);
const timeStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
intercept(timeStamp, "get", readAhead);
Object.defineProperty(Event.prototype, "timeStamp", timeStamp);
const dateNow = window.Date.now;
window.Date = window.Date.prototype.constructor = new Proxy(window.Date, {
  construct: (native, values, kind) => Reflect.construct(native, values.length || !aheadMs ? values : [dateNow()], kind),
});
intercept(window, "requestAnimationFrame", (native, self, [draw]) => {
  lastFrameAsked = now();
  return native(aheadMs ? (time) => draw(time + aheadMs) : draw);
});

// What a worker does is out of sight, so it gets a moment to show itself.
const afterWaking = (act) => (native, ...rest) => (stayBusy(WORKER_REPLY_MS), act(native, ...rest));
for (const name of ["Worker", "SharedWorker"]) {
  if (window[name]) window[name] = new Proxy(window[name], { construct: afterWaking(Reflect.construct) });
}
for (const type of [window.Worker, window.ServiceWorker]) {
  if (type) intercept(type.prototype, "postMessage", afterWaking(Reflect.apply));
}
window.navigation?.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument) stayBusy(NAVIGATION_START_MS);
});

new MutationObserver(() => changes++).observe(document, {
  subtree: true, childList: true, attributes: true, characterData: true,
});

const nextFrame = () =>
  new Promise((resolve) => {
    const fallback = nativeTimeout(resolve, 100);
    nativeFrame(() => (nativeClear(fallback), nativeTimeout(resolve)));
  });

/** In the order in which they are due. What a page set going as it loaded is no answer to an input. */
const awaitedTimers = () =>
  [...timers.values()]
    .filter(({ delay, kind, caused, own }) => delay <= SHORT_TIMER_MS && (caused || !(loops.has(kind) || (own && touched))))
    .sort((one, other) => one.dueAt - other.dueAt);

/** In a task of its own, so that what awaits the timer can set the next one. */
function fireEarly(id, timer) {
  if (timers.has(id)) nativeClear(id);
  nativeTimeout(() => (timers.has(id) || intervals.has(id)) && timer.fire());
}

const nextTask = () => new Promise((resolve) => nativeTimeout(resolve));

/**
 * Moves the clocks to the next awaited timer, fires what is due by then, and gives the time skipped.
 * It goes no further, since a later timer may be the time limit of a request that one of these sends.
 */
async function runAhead() {
  const [next] = awaitedTimers();
  const skipped = next ? Math.max(Math.ceil(next.dueAt - now() - aheadMs), 0) + SAME_MOMENT_MS : 0;
  if (!next || aheadMs + skipped > MOST_AHEAD_MS) return 0;
  aheadMs += skipped;
  const due = [...timers].filter(([, { delay, dueAt }]) => delay <= SHORT_TIMER_MS && dueAt <= now() + aheadMs);
  for (const [id, timer] of due.sort(([, one], [, other]) => one.dueAt - other.dueAt)) fireEarly(id, timer);
  await nextTask();
  return skipped;
}

const shortAnimations = () =>
  document.getAnimations().filter((animation) => {
    const { endTime } = animation.effect?.getComputedTiming() ?? {};
    return animation.playState === "running" && animation.playbackRate && endTime <= SHORT_ANIMATION_MS;
  });

// Older libraries animate by an interval, which may not tick between two frames.
const isAnimating = () =>
  [...intervals.values()].some(({ delay, afterInput }) => afterInput && delay <= ANIMATION_TICK_MS) ||
  shortAnimations().length > 0;

/** Resolves with `rest`, with `timers` if only those are left to wait for, or with `busy` past the budget. */
async function quiet(budgetMs) {
  const start = now();
  for (;;) {
    const seen = changes;
    for (const animation of shortAnimations()) animation.finish();
    await nextFrame();
    const waiting = document.readyState === "loading" || now() < busyUntil;
    if (!waiting && awaitedTimers().length) return "timers";
    if (!waiting && changes === seen && !isAnimating()) return "rest";
    if (now() - start > budgetMs) return "busy";
    // A ticker or an animation never ends: after one long wait, the page gets only short ones.
    if (!waiting && now() - start > (restless ? 150 : 1000)) return (restless = true), "rest";
  }
}

/** With `selectors`, a page at rest gives its signals in the same call. */
api.settle = async (budgetMs, runsAhead, selectors) => {
  const skippedMs = runsAhead ? await runAhead() : 0;
  const state = await quiet(budgetMs);
  return { state, skippedMs, reading: (state === "rest" && selectors && api.read(selectors, true)) || null };
};

/** Runs, in order, what was scheduled since the agent's first input, such as a deletion behind an Undo notice. */
api.hurry = async () => {
  const dueAt = new Map();
  let clock = 0;
  let fired = 0;
  for (; ; fired++) {
    const waiting = [...timers, ...intervals].filter(([, timer]) => timer.prompted);
    for (const [id, { delay }] of waiting) if (!dueAt.has(id)) dueAt.set(id, clock + Math.max(delay, SHORTEST_TICK_MS));
    const [id, timer] = waiting.sort(([one], [other]) => dueAt.get(one) - dueAt.get(other))[0] ?? [];
    if (!timer || dueAt.get(id) > UNDO_WINDOW_MS || fired === MOST_HURRIED) break;
    aheadMs += dueAt.get(id) - clock;
    clock = dueAt.get(id);
    dueAt.delete(id);
    fireEarly(id, timer);
    await nextTask();
  }
  if (!touched || now() - lastFrameAsked > SHORTEST_TICK_MS) return fired;
  // A countdown that is drawn frame by frame has no timer.
  aheadMs += UNDO_WINDOW_MS - clock;
  await nextFrame();
  await nextFrame();
  return fired + 1;
};

const dueWhileThinking = () =>
  [...timers, ...intervals].filter(([, { delay }]) => delay <= THINKING_MS).sort(([, one], [, other]) => one.delay - other.delay);

api.countTimers = () => dueWhileThinking().length;

/** Fires every timer once, the page's own too, as happens while a model thinks. */
api.runOut = async () => {
  const due = dueWhileThinking();
  // A short timer may only look whether a longer time is up.
  if (due.length) aheadMs += THINKING_MS;
  for (const [id, timer] of due.slice(0, MOST_HURRIED)) {
    fireEarly(id, timer);
    await nextTask();
  }
  return due.length;
};

/**
 * Marks this as the start page, and runs each interval once, as it would while a model thinks.
 * One that sends nothing now, and something later, is waiting for the agent's work.
 */
api.start = () => {
  if (isStartPage || touched) return 0;
  isStartPage = true;
  const due = [...intervals.values()].filter(({ delay, hasFired }) => !hasFired && delay <= UNDO_WINDOW_MS);
  due.forEach((interval) => nativeTimeout(interval.fire));
  return due.length;
};
