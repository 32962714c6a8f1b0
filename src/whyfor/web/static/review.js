// A review's keys and buttons.
import { watchJobs } from "./jobs.js";
import { isCharacter, onPress, onShortcuts } from "./keys.js";
import { byId, call, notify } from "./page.js";
import { decideAll, decideAndGoOn, redo, undo } from "./review_decisions.js";
import { back, box, current, down, drafts, edit, filters, focusBox, forward, load, onSave, resume, up, whereWorkIs } from "./review_rows.js";
import { draftsLeftOut, showGuarded, showProgress, showRanking } from "./review_summary.js";
import { afterTurns, inTurn, own, review } from "./review_window.js";

// It may take minutes, so decisions go on meanwhile, and its job shows how far it has come.
let isWatching = false;
async function rank() {
  byId("rank").disabled = true;
  if (!isWatching) watchJobs(byId("jobs"), (job) => job.kind === "ranking", () => {});
  isWatching = true;
  try {
    await afterTurns(); // so that it learns from every decision before the click
    const { ranking } = await call("POST", `${review}/ranking`);
    inTurn(() => {
      showRanking(ranking);
      filters.reset(); // a filter would hide the likeliest drops
      filters.elements.ranked.checked = true;
      return load(0);
    });
  } catch (error) {
    notify(error.message, true);
  } finally {
    byId("rank").disabled = false;
  }
}

// What is typed between Enter and its box belongs in the box.
let typedAhead = null;
function rewrite() {
  typedAhead = "";
  inTurn(() => current() && (current().is_line ? notify("This line cannot be read. Mend it in the file.") : edit(current().rank)));
  afterTurns(() => {
    if (typedAhead && box()) {
      box().value += typedAhead;
      box().oninput();
    }
    typedAhead = null;
  });
}

const queued = (work) => () => inTurn(work);
const ACTIONS = {
  keep: queued(() => decideAndGoOn(current(), "keep")),
  drop: queued(() => decideAndGoOn(current(), "drop")),
  rewrite,
  undo: queued(undo),
  redo: queued(redo),
};
const KEYS = {
  arrowright: ACTIONS.keep,
  arrowleft: ACTIONS.drop,
  enter: ACTIONS.rewrite,
  "ctrl+z": ACTIONS.undo,
  "ctrl+shift+z": ACTIONS.redo,
  "ctrl+y": ACTIONS.redo,
  arrowdown: queued(down),
  arrowup: queued(up),
};
// While a box is open, typing goes into it from wherever the focus is.
addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape" && box() && !event.target.matches("select")) inTurn(() => edit(null));
  if (event.target.matches("textarea, select") || !isCharacter(event) || (event.key === " " && event.target.matches("button, input"))) return;
  if (typedAhead === null) return focusBox();
  event.preventDefault();
  if (!event.repeat) typedAhead += event.key;
});
onShortcuts(KEYS, () => typedAhead === null && !box(), () => "Typing decides nothing. → keeps a row, ← drops it, and Enter opens a rewrite.");
for (const button of document.querySelectorAll("[data-do]")) onPress(button, ACTIONS[button.dataset.do]);
for (const button of document.querySelectorAll("[data-all]")) {
  const { all: action, finding } = button.dataset;
  onPress(button, queued(() => decideAll({ action, finding }).then(() => (own.undone = []))));
}
for (const button of document.querySelectorAll("[data-show]")) {
  onPress(button, () => {
    filters.reset();
    filters.elements.finding.value = button.dataset.show;
    inTurn(() => load(0));
  });
}
onPress(byId("rank"), rank);
onPress(byId("next"), queued(forward));
onPress(byId("previous"), queued(back));
onSave((row, parts) => decideAndGoOn(row, "rewrite", parts));

// A filter that is being typed in changes at each letter, so only a pick from its open list hands the keys back.
let pointed = false;
filters.onpointerdown = () => (pointed = true);
filters.onkeydown = (event) => {
  pointed = false;
  if (!event.target.matches("select") || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  event.target.blur();
};
filters.onchange = ({ target }) => {
  if (pointed) target.blur();
  inTurn(() => load(0, whereWorkIs));
};

// In its turn, so that the file holds every decision that was made before the click.
async function exportFrom(address) {
  await drafts.send();
  const found = await call("GET", review); // another window may hold a draft
  showProgress(found);
  showGuarded(found.guarded);
  const guards = found.guarded && /\.[ct]sv$/.test(address) && `${byId("guarded-cells").textContent} like a formula, and got a ' first.`;
  notify([found.drafts && draftsLeftOut(found.drafts), guards].filter(Boolean).join(" "), found.drafts > 0);
  location.assign(address);
}
for (const link of document.querySelectorAll("#cleaning a[href^='/api/']")) {
  link.onclick = (event) => {
    event.preventDefault();
    inTurn(() => exportFrom(link.href));
  };
}
byId("format").onchange = ({ target }) => {
  for (const id of ["export", "dropped"]) byId(id).href = byId(id).href.replace(/\w+$/, target.value);
  target.blur();
};

const wanted = new URLSearchParams(location.search);
for (const select of filters.querySelectorAll("select")) select.value = wanted.get(select.name) ?? "";
for (const check of filters.querySelectorAll("[type=checkbox]")) check.checked = wanted.has(check.name);
const ranking = JSON.parse(byId("ranking").dataset.ranking);
filters.elements.ranked.checked &&= Boolean(ranking);
showRanking(ranking);
showGuarded(Number(byId("guarded").dataset.cells));
showProgress(JSON.parse(byId("cards").dataset.progress));
inTurn(() => resume(Number(wanted.get("after")) || 0));
