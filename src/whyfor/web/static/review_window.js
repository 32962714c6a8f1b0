// What one window of a review keeps for itself, and the order in which its work is done.
import { byId, notify } from "./page.js";

export const review = `/reviews/${byId("cards").dataset.reviewId}`;

// This window's own, through reloads: the ids of its decisions, what it undid, and the rank of its open box.
export const own = { made: [], undone: [], batches: {}, editing: null, ...JSON.parse(sessionStorage.getItem(review)) };
addEventListener("pagehide", () => sessionStorage.setItem(review, JSON.stringify(own)));

// Keys pressed in a rush each wait their turn. After a failure, those behind it are dropped.
let queue = Promise.resolve(), failures = 0;
export function inTurn(work) {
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

// Whether or not the work before it fails.
export const afterTurns = (work) => (queue = queue.then(work));
