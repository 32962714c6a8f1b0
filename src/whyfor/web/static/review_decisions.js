// Deciding on a review's rows, and taking that back.
import { byId, call, figure, notify } from "./page.js";
import { DECIDED } from "./review_card.js";
import { down, drafts, edit, redraw, refresh, reveal, seenDrafts } from "./review_rows.js";
import { showProgress } from "./review_summary.js";
import { own, review } from "./review_window.js";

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

export async function decideAndGoOn(row, action, parts) {
  if (!row) return;
  const made = own.made.length;
  redraw(await decide(row, action, parts));
  if (own.made.length === made) return;
  own.undone = [];
  await down();
}

// `wanted` is an action and a finding. This window keeps it by its decision, for a redo.
export async function decideAll(wanted) {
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

export async function undo() {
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

export async function redo() {
  if (!own.undone.length) return notify("There is nothing to redo.");
  const { seen, action, text, parts, batch } = own.undone.at(-1);
  if (batch) return decideAll(batch).then(() => own.undone.pop());
  const row = await decide(seen, action, parts ?? (text && [text]));
  own.undone.pop();
  await report(row, `Redone: row ${row.id} is ${DECIDED[action]}.`);
}
