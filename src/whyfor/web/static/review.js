import { draftsOf } from "./drafts.js";
import { watchJobs } from "./jobs.js";
import { isCharacter, onPress, onShortcuts } from "./keys.js";
import { byId, call, notify } from "./page.js";
import { DECIDED, card, closedDraft, openDraft } from "./review_card.js";

const review = `/reviews/${byId("cards").dataset.reviewId}`;
const filters = byId("filters");
const meanings = JSON.parse(byId("cards").dataset.meanings);
const figure = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const isRanked = () => filters.elements.ranked.checked;
const orderOf = (row) => (isRanked() ? row.place : row.rank);
const indexOf = (rank) => rows.findIndex((row) => row.rank === rank);
const box = () => document.querySelector("textarea");
let rows = [], draftCount = 0, at = 0, start = 0, previous = null, next = null;

// This window's own, through reloads: the ids of its decisions, what it undid, and the rank of its open box.
const own = { made: [], undone: [], batches: {}, editing: null, ...JSON.parse(sessionStorage.getItem(review)) };
addEventListener("pagehide", () => sessionStorage.setItem(review, JSON.stringify(own)));

// Keys pressed in a rush each wait their turn. After a failure, those behind it are dropped.
let queue = Promise.resolve(), failures = 0;
function inTurn(work) {
  const before = failures;
  queue = queue.then(async () => {
    if (before !== failures) return;
    notify("");
    await work();
  }).catch((error) => {
    failures += 1;
    notify(error.message, true);
  });
}

// Drawing

function drawn(row) {
  const { rank } = row;
  if (drafts.unsent(rank)) holdDraft(row, drafts.unsent(rank));
  const actions = {
    open: () => inTurn(() => edit(rank)),
    close: () => inTurn(() => edit(null)),
    save: (parts) => inTurn(() => own.editing === rank && decideAndGoOn(row, "rewrite", parts)),
    discard: () => inTurn(() => discard(row)),
    type: (parts) => keepDraft(row, parts),
  };
  const draft = own.editing === rank ? openDraft(row, actions) : row.draft && closedDraft(row, actions);
  return Object.assign(card(row, isRanked(), meanings, draft), { onclick: () => select(indexOf(rank), false) });
}

function select(index, scrolls = true) {
  at = Math.max(0, Math.min(index, rows.length - 1));
  [...byId("cards").children].forEach((each, n) => (each.ariaCurrent = n === at));
  if (scrolls) byId("cards").children[at]?.scrollIntoView({ block: "nearest" });
}

function redraw(row) {
  const index = indexOf(row.rank);
  if (index < 0) return;
  byId("cards").children[index].replaceWith(drawn(Object.assign(rows[index], row)));
  select(index);
}

const draftsLeftOut = (n) => (n === 1 ? "1 draft of a rewrite is" : `${n.toLocaleString("en")} drafts of rewrites are`) + " not in the export.";

function showDraftCount() {
  byId("drafts").textContent = `${draftsLeftOut(draftCount)} Save a draft to make it count.`;
  byId("drafts").hidden = !draftCount;
  byId("drafted").hidden = !draftCount && !filters.elements.drafted.checked;
}

function showProgress({ counts, drafts, going, unaccepted }) {
  draftCount = drafts;
  showDraftCount();
  const parts = Object.entries({ ...DECIDED, undecided: "undecided" });
  byId("counts").textContent = parts.map(([key, word]) => `${counts[key].toLocaleString("en")} ${word}`).join(" · ");
  byId("export").textContent = `Download ${figure(Number(byId("cards").dataset.rows) - going, "kept row")}`;
  byId("dropped").textContent = figure(going, "dropped row");
  byId("proposal").hidden = !unaccepted;
  byId("unaccepted").textContent = figure(unaccepted, "row");
}

function showGuarded(cells) {
  byId("guarded").hidden = !cells;
  byId("guarded-cells").textContent = cells === 1 ? "1 cell starts" : `${cells.toLocaleString("en")} cells start`;
}

function showRanking(ranking) {
  byId("ranked").hidden = byId("ranking").hidden = !ranking;
  if (!ranking) return;
  const [value, low, high] = ["value", "low", "high"].map((key) => ranking.auroc[key].toFixed(2));
  const [kept, dropped] = [ranking.kept, ranking.dropped].map((n) => n.toLocaleString("en"));
  byId("ranking").textContent = `Learnt from ${kept} keeps and ${dropped} drops. On questions that it had not seen, its AUROC is ${value} [${low}, ${high}], where chance has 0.50: ${ranking.reading}. It decides nothing.`;
}

// Paging

const queryOf = (more) => new URLSearchParams({ ...Object.fromEntries(new FormData(filters)), ...more });
const firstThatFits = async (more) => (await call("GET", `${review}/rows?${queryOf({ ...more, limit: 1 })}`)).rows[0];

// The first load leaves the summary in view, unless the work is further down.
async function load(after, cursor = () => 0, scrolls = true) {
  await drafts.send();
  ({ rows, previous, next } = await call("GET", `${review}/rows?${queryOf({ after })}`));
  start = after;
  history.replaceState(null, "", `?${queryOf({ after })}`);
  for (const row of rows) seenDrafts.set(row.rank, row.draft);
  if (indexOf(own.editing) < 0) own.editing = null;
  byId("cards").replaceChildren(...rows.map(drawn));
  showDraftCount();
  byId("none").hidden = rows.length > 0;
  byId("previous").disabled = previous === null;
  byId("next").disabled = next === null;
  select(cursor(), scrolls || cursor() > 0);
}

function whereWorkIs() {
  return own.editing ? indexOf(own.editing) : rows.findIndex((row) => !row.action);
}

// The page that the address names, unless nothing is left to do there.
async function resume(after) {
  await load(after, whereWorkIs, false);
  if (whereWorkIs() >= 0) return focusBox();
  const undecided = (await firstThatFits({ after, undecided: true })) ?? (await firstThatFits({ undecided: true }));
  if (undecided) await load(orderOf(undecided) - 1);
  else if (!rows.length) await load(0);
}

// Whether the filter shows the row, which is then on the page.
async function reveal(row) {
  const after = orderOf(row) - 1; // below 0 if the ranking lacks it
  if (indexOf(row.rank) < 0 && after >= 0 && (await firstThatFits({ after }))?.rank === row.rank) await load(after);
  redraw(row);
  return indexOf(row.rank) >= 0;
}

const forward = () => next !== null && load(next);
const down = () => (at + 1 < rows.length ? select(at + 1) : forward());
function up() {
  if (at > 0 || previous === null) return select(at - 1);
  const end = start;
  return load(previous, () => rows.findLastIndex((row) => orderOf(row) <= end));
}

// It may take minutes, so decisions go on meanwhile, and its job shows how far it has come.
let isWatching = false;
async function rank() {
  byId("rank").disabled = true;
  if (!isWatching) watchJobs(byId("jobs"), (job) => job.kind === "ranking", () => {});
  isWatching = true;
  try {
    await queue; // so that it learns from every decision before the click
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

// Drafts

const seenDrafts = new Map(); // by rank, what the server held when this window last heard
const drafts = draftsOf(review, ({ was, row, drafts: count }) => {
  if (was.draft && seenDrafts.has(row.rank) && ![seenDrafts.get(row.rank), row.draft].includes(was.draft)) {
    notify(`This replaces another window's draft on row ${row.id}: ${was.draft}`, true);
  }
  seenDrafts.set(row.rank, row.draft);
  draftCount = count;
  if (!box()) showDraftCount(); // or the box would move under the first letter
});

function holdDraft(row, parts) {
  const text = parts.join("\n\n");
  Object.assign(row, text.trim() ? { draft: text, draft_parts: parts } : { draft: null, draft_parts: null });
}

function keepDraft(row, parts) {
  holdDraft(row, parts);
  return drafts.store(row.rank, parts);
}

function focusBox() {
  box()?.focus();
  box()?.setSelectionRange(box().value.length, box().value.length);
}

// One box is open at a time. A rank of null closes it.
function edit(rank) {
  const was = own.editing;
  own.editing = rank;
  if (was !== rank) for (const each of [was, rank]) redraw({ rank: each });
  showDraftCount();
  focusBox();
}

async function discard(row) {
  if (row.draft && !confirm(`Discard the draft on row ${row.id}?`)) return;
  if (own.editing === row.rank) edit(null);
  if (row.draft) await keepDraft(row, []);
  redraw(row);
}

// What is typed between Enter and its box belongs in the box.
let typedAhead = null;
function rewrite() {
  typedAhead = "";
  inTurn(() => rows[at] && (rows[at].is_line ? notify("This line cannot be read. Mend it in the file.") : edit(rows[at].rank)));
  queue = queue.then(() => {
    if (typedAhead && box()) {
      box().value += typedAhead;
      box().oninput();
    }
    typedAhead = null;
  });
}

// Decisions

// Closes the box, whose draft stays, and gives the server's reply.
async function change(method, route, body) {
  await drafts.send();
  const reply = await call(method, `${review}/${route}`, body);
  edit(null);
  if (reply.row) seenDrafts.set(reply.row.rank, reply.row.draft);
  showProgress(reply);
  return reply;
}

// `seen` is the row as this window knows it.
async function decide(seen, action, parts = null) {
  const { was, row } = await change("PUT", `rows/${seen.rank}`, { action, parts });
  if (row.decision === was.decision) {
    notify(`Nothing was changed, so row ${row.id} stays as it was.`);
    return row;
  }
  if (was.action && was.decision !== seen.decision && !own.made.includes(was.decision)) {
    notify(`Another window had ${DECIDED[was.action]} row ${row.id}. Undo brings that back.`, true);
  } else if (was.action === "rewrite" && action === "keep") {
    notify(`Row ${row.id} is kept as the file has it, without its rewrite. Undo brings that back.`, true);
  } else if (row.draft) {
    notify(`Row ${row.id} is ${DECIDED[action]}. Its draft stays, and is not in the export.`);
  }
  own.made.push(row.decision);
  return row;
}

async function decideAndGoOn(row, action, parts) {
  if (!row) return;
  const made = own.made.length;
  redraw(await decide(row, action, parts));
  if (own.made.length === made) return;
  own.undone = [];
  await down();
}

const refresh = () => load(start, () => at, false);

// `wanted` is an action and a finding. This window keeps it by its decision, for a redo.
async function decideAll(wanted) {
  const { decision, changed, left } = await change("POST", "decisions", wanted);
  if (decision) {
    own.made.push(decision);
    own.batches[decision] = wanted;
  }
  await refresh();
  const others = left ? ` ${figure(left, "other")}: as before, for another reason or by your own decision.` : "";
  notify(`${wanted.action === "keep" ? "Kept" : "Dropped"} ${figure(changed, "row")}.${others}${changed ? " Undo takes that back." : ""}`);
}

// This window's latest decision. Any other is undone only if the user says so.
async function decisionToUndo() {
  if (own.made.length) return own.made.at(-1);
  const { latest } = await call("GET", review);
  if (!latest) return notify("There is nothing to undo.");
  const asked = `${latest.batch ? "Several rows were" : `Row ${latest.id} was`} ${DECIDED[latest.action]} in another window, or on an earlier visit. Undo that?`;
  if (confirm(asked)) return latest.decision;
}

async function report(row, what) {
  const shown = await reveal(row);
  if (byId("notice").hidden) notify(`${what}${shown ? "" : " This filter hides it."}`);
}

async function undo() {
  const decision = await decisionToUndo();
  if (!decision) return;
  const { undone, row } = await change("POST", `undo?decision=${decision}`);
  own.made.pop();
  if (!row) return notify("Another window has undone that already.");
  if (undone.rows > 1 || own.batches[decision]) {
    if (own.batches[decision]) own.undone.push({ batch: own.batches[decision] });
    await refresh();
    return notify(`Undone: ${figure(undone.rows, "row")} ${DECIDED[undone.action]} together.`);
  }
  own.undone.push({ ...undone, seen: { rank: row.rank, decision: row.decision } });
  if (row.decision > decision) notify(`Undone, but another window has since ${DECIDED[row.action]} row ${row.id}, and that holds.`, true);
  await report(row, `Undone: row ${row.id} was ${DECIDED[undone.action]}.`);
}

async function redo() {
  if (!own.undone.length) return notify("There is nothing to redo.");
  const { seen, action, text, parts, batch } = own.undone.at(-1);
  if (batch) return decideAll(batch).then(() => own.undone.pop());
  const row = await decide(seen, action, parts ?? (text && [text]));
  own.undone.pop();
  await report(row, `Redone: row ${row.id} is ${DECIDED[action]}.`);
}

// Keys and buttons

const queued = (work) => () => inTurn(work);
const ACTIONS = {
  keep: queued(() => decideAndGoOn(rows[at], "keep")),
  drop: queued(() => decideAndGoOn(rows[at], "drop")),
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
onPress(byId("previous"), queued(() => load(previous ?? 0)));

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
