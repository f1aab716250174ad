// Tells when a page has finished reacting: loaded, no timer about to fire, nothing changing.

const SHORT_TIMER_MS = 1500;
const ANIMATION_TICK_MS = 50;
const UNDO_WINDOW_MS = 30000;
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
  const run = inItsChain(() => callback.apply(window, values), kind);
  const fire = () => {
    timers.delete(id);
    // The same timer firing again and again with no input is a clock or a poll.
    firings.set(kind, (firings.get(kind) ?? 0) + 1);
    if (firings.get(kind) > 1 && !caused) loops.add(kind);
    inCausedTimer = caused && firings.get(kind) < 3;
    try {
      run();
    } finally {
      inCausedTimer = false;
    }
  };
  const id = native(fire, delay);
  timers.set(id, { delay: Number(delay) || 0, kind, caused, prompted: isPrompted(kind) || caused, fire });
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

// A countdown may read the clock and not count its ticks, so the clock moves with the hurried timers.
const readAhead = (...call) => Reflect.apply(...call) + aheadMs;
intercept(window.Date, "now", readAhead);
intercept(window.Performance.prototype, "now", readAhead);
intercept(window, "requestAnimationFrame", (native, self, [draw]) => {
  lastFrameAsked = now();
  return native(aheadMs ? (time) => draw(time + aheadMs) : draw);
});

/** Only at the trial's end, since a page can tell this from the browser's own. */
function moveNewDates() {
  const { Date } = window;
  window.Date = new Proxy(Date, {
    construct: (native, values, kind) => Reflect.construct(native, values.length ? values : [Date.now()], kind),
  });
}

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

const timerIsDue = () =>
  [...timers.values()].some(({ delay, kind, caused }) => delay <= SHORT_TIMER_MS && (caused || !loops.has(kind)));

// Older libraries animate by an interval, which may not tick between two frames.
const isAnimating = () =>
  [...intervals.values()].some(({ delay, afterInput }) => afterInput && delay <= ANIMATION_TICK_MS) ||
  document.getAnimations().some((animation) => {
    const { endTime } = animation.effect?.getComputedTiming() ?? {};
    return animation.playState === "running" && endTime <= 1000;
  });

/** Resolves with whether the page came to rest within the budget. */
api.quiet = async (budgetMs) => {
  const start = now();
  for (;;) {
    const seen = changes;
    await nextFrame();
    const waiting = document.readyState === "loading" || timerIsDue() || now() < busyUntil;
    const moving = changes !== seen || isAnimating();
    if (!waiting && !moving) return true;
    if (now() - start > budgetMs) return false;
    // A ticker or an animation never ends: after one long wait, the page gets only short ones.
    if (!waiting && now() - start > (restless ? 150 : 1000)) return (restless = true);
  }
};

/** Runs, in order, what was scheduled since the agent's first input, such as a deletion behind an Undo notice. */
api.hurry = async () => {
  const dueAt = new Map();
  let clock = 0;
  let fired = 0;
  moveNewDates();
  for (; ; fired++) {
    const waiting = [...timers, ...intervals].filter(([, timer]) => timer.prompted);
    for (const [id, { delay }] of waiting) if (!dueAt.has(id)) dueAt.set(id, clock + Math.max(delay, SHORTEST_TICK_MS));
    const [id, timer] = waiting.sort(([one], [other]) => dueAt.get(one) - dueAt.get(other))[0] ?? [];
    if (!timer || dueAt.get(id) > UNDO_WINDOW_MS || fired === MOST_HURRIED) break;
    aheadMs += dueAt.get(id) - clock;
    clock = dueAt.get(id);
    dueAt.delete(id);
    if (timers.has(id)) nativeClear(id);
    // In a task of its own, so that what awaits the timer can set the next one.
    nativeTimeout(() => (timers.has(id) || intervals.has(id)) && timer.fire());
    await new Promise((resolve) => nativeTimeout(resolve));
  }
  if (!touched || now() - lastFrameAsked > SHORTEST_TICK_MS) return fired;
  // A countdown that is drawn frame by frame has no timer.
  aheadMs += UNDO_WINDOW_MS - clock;
  await nextFrame();
  await nextFrame();
  return fired + 1;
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
