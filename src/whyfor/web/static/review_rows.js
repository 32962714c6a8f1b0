// The page of rows that a review shows: its cursor, its paging and its drafts.
import { draftsOf } from "./drafts.js";
import { byId, call, notify } from "./page.js";
import { card, closedDraft, openDraft } from "./review_card.js";
import { noteDraftCount, showDraftCount } from "./review_summary.js";
import { inTurn, own, review } from "./review_window.js";

export const filters = byId("filters");
const meanings = JSON.parse(byId("cards").dataset.meanings);
const isRanked = () => filters.elements.ranked.checked;
const orderOf = (row) => (isRanked() ? row.place : row.rank);
const indexOf = (rank) => rows.findIndex((row) => row.rank === rank);
export const box = () => document.querySelector("textarea");
let rows = [], at = 0, start = 0, previous = null, next = null, saveRewrite = null;

export const current = () => rows[at];
export const onSave = (work) => (saveRewrite = work);

// Drawing

function drawn(row) {
  const { rank } = row;
  if (drafts.unsent(rank)) holdDraft(row, drafts.unsent(rank));
  const actions = {
    open: () => inTurn(() => edit(rank)),
    close: () => inTurn(() => edit(null)),
    save: (parts) => inTurn(() => own.editing === rank && saveRewrite(row, parts)),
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

export function redraw(row) {
  const index = indexOf(row.rank);
  if (index < 0) return;
  byId("cards").children[index].replaceWith(drawn(Object.assign(rows[index], row)));
  select(index);
}

// Paging

const queryOf = (more) => new URLSearchParams({ ...Object.fromEntries(new FormData(filters)), ...more });
const firstThatFits = async (more) => (await call("GET", `${review}/rows?${queryOf({ ...more, limit: 1 })}`)).rows[0];

// The first load leaves the summary in view, unless the work is further down.
export async function load(after, cursor = () => 0, scrolls = true) {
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

export function whereWorkIs() {
  return own.editing ? indexOf(own.editing) : rows.findIndex((row) => !row.action);
}

// The page that the address names, unless nothing is left to do there.
export async function resume(after) {
  await load(after, whereWorkIs, false);
  if (whereWorkIs() >= 0) return focusBox();
  const undecided = (await firstThatFits({ after, undecided: true })) ?? (await firstThatFits({ undecided: true }));
  if (undecided) await load(orderOf(undecided) - 1);
  else if (!rows.length) await load(0);
}

// Whether the filter shows the row, which is then on the page.
export async function reveal(row) {
  const after = orderOf(row) - 1; // below 0 if the ranking lacks it
  if (indexOf(row.rank) < 0 && after >= 0 && (await firstThatFits({ after }))?.rank === row.rank) await load(after);
  redraw(row);
  return indexOf(row.rank) >= 0;
}

export const refresh = () => load(start, () => at, false);
export const back = () => load(previous ?? 0);
export const forward = () => next !== null && load(next);
export const down = () => (at + 1 < rows.length ? select(at + 1) : forward());
export function up() {
  if (at > 0 || previous === null) return select(at - 1);
  const end = start;
  return load(previous, () => rows.findLastIndex((row) => orderOf(row) <= end));
}

// Drafts

export const seenDrafts = new Map(); // by rank, what the server held when this window last heard
export const drafts = draftsOf(review, ({ was, row, drafts: count }) => {
  if (was.draft && seenDrafts.has(row.rank) && ![seenDrafts.get(row.rank), row.draft].includes(was.draft)) {
    notify(`This replaces another window's draft on row ${row.id}: ${was.draft}`, true);
  }
  seenDrafts.set(row.rank, row.draft);
  noteDraftCount(count);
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

export function focusBox() {
  box()?.focus();
  box()?.setSelectionRange(box().value.length, box().value.length);
}

// One box is open at a time. A rank of null closes it.
export function edit(rank) {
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
