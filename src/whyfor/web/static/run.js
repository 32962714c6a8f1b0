import { attempt, call } from "./page.js";

for (const button of document.querySelectorAll("[data-review]")) {
  button.onclick = () =>
    attempt("Reading the rows…", async () => {
      const { review: run, rationale } = button.dataset;
      location.href = `/review/${(await call("POST", "/reviews", { run, rationale })).id}`;
    });
}

document.querySelector("[data-forget]")?.addEventListener("click", ({ target }) => {
  if (!confirm("Delete this result? Its reviews and cached fine-tunes stay.")) return;
  attempt("", async () => {
    await call("DELETE", `/runs/${target.dataset.forget}`);
    location.href = "/runs";
  });
});
