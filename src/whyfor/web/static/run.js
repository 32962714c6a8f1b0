import { attempt, call, goTo } from "./page.js";

for (const button of document.querySelectorAll("[data-review]")) {
  button.onclick = () =>
    attempt("Reading the rows…", async () => {
      const { review: run, rationale } = button.dataset;
      await goTo(`/review/${(await call("POST", "/reviews", { run, rationale })).id}`);
    });
}

function deletes(key, route, question, then = "/runs") {
  for (const button of document.querySelectorAll(`[data-${key}]`)) {
    button.onclick = () =>
      confirm(question) &&
      attempt("", async () => {
        await call("DELETE", `${route}/${button.dataset[key]}`);
        await goTo(then, { replace: true });
      });
  }
}
deletes("forget", "/runs", "Delete this result? Its reviews and cached fine-tunes stay.");
deletes("delete", "/reviews", "Delete this review for good, with its decisions and drafts? Those that another review shares stay.", "/review");
deletes("remove", "/uploads", "Remove this upload? Its results, and the reviews that you have opened, stay.");
