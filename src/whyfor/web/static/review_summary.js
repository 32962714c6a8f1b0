// The figures above a review's rows.
import { byId, figure } from "./page.js";
import { DECIDED } from "./review_card.js";

let draftCount = 0;

export const draftsLeftOut = (n) => (n === 1 ? "1 draft of a rewrite is" : `${n.toLocaleString("en")} drafts of rewrites are`) + " not in the export.";

export const noteDraftCount = (count) => (draftCount = count);

export function showDraftCount() {
  byId("drafts").textContent = `${draftsLeftOut(draftCount)} Save a draft to make it count.`;
  byId("drafts").hidden = !draftCount;
  byId("drafted").hidden = !draftCount && !byId("filters").elements.drafted.checked;
}

export function showProgress({ counts, drafts, going, unaccepted }) {
  draftCount = drafts;
  showDraftCount();
  const parts = Object.entries({ ...DECIDED, undecided: "undecided" });
  byId("counts").textContent = parts.map(([key, word]) => `${counts[key].toLocaleString("en")} ${word}`).join(" · ");
  byId("export").textContent = `Download ${figure(Number(byId("cards").dataset.rows) - going, "kept row")}`;
  byId("dropped").textContent = figure(going, "dropped row");
  byId("proposal").hidden = !unaccepted;
  byId("unaccepted").textContent = figure(unaccepted, "row");
}

export function showGuarded(cells) {
  byId("guarded").hidden = !cells;
  byId("guarded-cells").textContent = cells === 1 ? "1 cell starts" : `${cells.toLocaleString("en")} cells start`;
}

export function showRanking(ranking) {
  byId("ranked").hidden = byId("ranking").hidden = !ranking;
  if (!ranking) return;
  const [value, low, high] = ["value", "low", "high"].map((key) => ranking.auroc[key].toFixed(2));
  const [kept, dropped] = [ranking.kept, ranking.dropped].map((n) => n.toLocaleString("en"));
  byId("ranking").textContent = `Learnt from ${kept} keeps and ${dropped} drops. On questions that it had not seen, its AUROC is ${value} [${low}, ${high}], where chance has 0.50: ${ranking.reading}. It decides nothing.`;
}
