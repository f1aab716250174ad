// Tells when a page has finished reacting: loaded, no timer about to fire, nothing changing.

const SHORT_TIMER_MS = 1500;
const UNDO_WINDOW_MS = 30000;
const WORKER_REPLY_MS = 300;
const NAVIGATION_START_MS = 100;

const { setTimeout: nativeTimeout, clearTimeout: nativeClear, requestAnimationFrame: nativeFrame } = window;
const now = performance.now.bind(performance);
const timers = new Map();
const firings = new Map();
const loops = new Set();
let inCausedTimer = false;
let changes = 0;
let busyUntil = 0;
let restless = false;

function noteInput() {
  firings.clear();
}

const stayBusy = (ms) => (busyUntil = Math.max(busyUntil, now() + ms));

intercept(window, "setTimeout", (native, self, [callback, delay = 0, ...values]) => {
  if (typeof callback !== "function") return native(callback, delay, ...values);
  const kind = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
  const caused = pins.length > 0 || inCausedTimer;
  const fire = () => {
    timers.delete(id);
    // The same timer firing again and again with no input is a clock or a poll.
    firings.set(kind, (firings.get(kind) ?? 0) + 1);
    if (firings.get(kind) > 1 && !caused) loops.add(kind);
    inCausedTimer = caused && firings.get(kind) < 3;
    try {
      callback.apply(window, values);
    } finally {
      inCausedTimer = false;
    }
  };
  const id = native(fire, delay);
  timers.set(id, { delay: Number(delay) || 0, kind, caused, fire });
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  intercept(window, name, (native, self, [id]) => (timers.delete(id), native(id)));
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

const isAnimating = () =>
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

/** Runs what the agent's input left scheduled, such as a deletion behind an Undo notice. */
api.hurry = () => {
  const due = [...timers].filter(([, { caused, delay }]) => caused && delay <= UNDO_WINDOW_MS);
  due.sort(([, one], [, other]) => one.delay - other.delay);
  for (const [id, { fire }] of due) {
    nativeClear(id);
    nativeTimeout(() => timers.has(id) && fire());
  }
  return due.length;
};
