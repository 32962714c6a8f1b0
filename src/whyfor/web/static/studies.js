import { watchJobs } from "./jobs.js";
import { byId, call, onSubmit } from "./page.js";

onSubmit(byId("draw"), "Drawing…", async (form) => {
  location.href = `/judge/${(await call("POST", "/studies", form)).id}`;
});
if (byId("link")) byId("link").textContent = byId("link").href;
if (byId("jobs")) {
  const { study } = byId("jobs").dataset;
  const jobs = await watchJobs(byId("jobs"), (job) => job.study === study, () => location.reload());
  if (!jobs.length && (await call("GET", `/studies/${study}`)).questions) location.reload();
}
