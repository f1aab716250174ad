const byId = (id) => document.getElementById(id);
const tasks = [...document.querySelectorAll(".task")];

function unfold(trial) {
  const folded = trial.querySelector(":scope > noscript");
  if (!folded) return;
  const body = document.createElement("div");
  // This is the template's own markup, in which every value was escaped.
  body.innerHTML = folded.textContent;
  // A violation's picture is in the file once, at the top.
  for (const place of body.querySelectorAll("[data-shot]")) {
    const copy = byId(place.dataset.shot)?.parentElement.cloneNode(true);
    copy?.firstElementChild.removeAttribute("id");
    place.replaceWith(copy ?? "");
  }
  folded.replaceWith(body);
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  for (const task of tasks) {
    const name = task.querySelector(".name").textContent.toLowerCase();
    task.hidden = !(task.dataset.result.includes(byId("result").value) && words.every((word) => name.includes(word)));
  }
  byId("shown").value = `${tasks.filter((task) => !task.hidden).length} of ${tasks.length} shown`;
}

function reveal(hash) {
  const trial = byId(hash.slice(1));
  if (!trial?.matches(".trial")) return;
  if (trial.parentElement.hidden) {
    byId("search").value = byId("result").value = "";
    filter();
  }
  trial.open = trial.parentElement.open = true;
  unfold(trial);
  trial.scrollIntoView();
  trial.firstElementChild.focus({ preventScroll: true });
}

function enlarge(picture) {
  const dialog = document.querySelector("dialog");
  Object.assign(dialog.querySelector("img"), { src: picture.src, alt: picture.alt });
  dialog.showModal();
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.open) return;
    if (target.matches(".trial")) unfold(target);
    const trials = target.querySelectorAll(":scope > .trial");
    if (trials.length === 1) trials[0].open = true;
  },
  true,
);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#trial-']");
  // Following the link that the address already has changes no hash.
  if (link?.hash === location.hash) {
    event.preventDefault();
    reveal(link.hash);
  }
  const shot = event.target.closest(".shot");
  if (shot) enlarge(shot.firstElementChild);
  else event.target.closest("dialog")?.close();
});

if (tasks.length) {
  const filters = document.querySelector(".filters");
  filters.hidden = false;
  filters.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  addEventListener("hashchange", () => reveal(location.hash));
  filter();
  reveal(location.hash);
}
