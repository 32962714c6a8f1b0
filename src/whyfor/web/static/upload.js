import { showRoles } from "./columns.js";
import { attempt, byId, call, element, figure, goTo, notify, onSubmit } from "./page.js";
import "./run.js";

const upload = `/uploads/${byId("reading").dataset.upload}`;
const plainFields = byId("reading").querySelectorAll("[name]");
// Kept in the address, so that a reload keeps the corrections. With none there, the last audit's hold.
let columns = JSON.parse(new URLSearchParams(location.search).get("columns") ?? byId("reading").dataset.corrections);
let layout = { columns: [], roles: {} };
let isReading = false;

const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, ...[cell].flat())));
const fill = (table, rows) => byId(table).tBodies[0].replaceChildren(...rows);
const say = (id, text) => Object.assign(byId(id), { textContent: text ?? "", hidden: !text });

function columnRow({ name, cells }) {
  const roles = Object.keys(layout.roles).filter((role) => layout.roles[role].includes(name));
  const label = (role) => document.querySelector(`[data-role=${role}]`)?.dataset.label.toLowerCase() ?? role;
  return row(name, roles.map(label).join(", ") || "not used", cells.join("  |  "));
}

function exampleRow({ question, choices, answer, rationale }) {
  const item = (choice) => element("li", {}, choice === answer ? element("strong", {}, `${choice} ✓`) : choice);
  const right = answer ? element("strong", {}, answer) : element("span", { className: "soft" }, "no gold answer");
  return row(question, choices.length ? element("ol", { type: "A" }, ...choices.map(item)) : right, rationale);
}

function findingRow({ kind, count, share, meaning }) {
  return row(kind, element("span", { className: "figure" }, `${count.toLocaleString("en")} (${(100 * share).toFixed(1)}%)`), meaning);
}

// What `select --audit-only` would drop, and why.
function showCleaning({ select: { kept, dropped, reasons }, findings }) {
  const meaningOf = (reason) => findings.find(({ kind }) => kind === reason)?.meaning;
  const all = figure(kept + dropped, "row");
  byId("going").textContent = dropped ? `${dropped.toLocaleString("en")} of ${all} would go` : `None of the ${all} would go`;
  fill("reasons", Object.entries(reasons).map(([reason, count]) => row(reason, figure(count, "row"), meaningOf(reason))));
  byId("accept").textContent = `${dropped ? "Accept, and download" : "Download"} ${figure(kept, "row")}`;
  Object.assign(byId("dropped"), { textContent: `Download ${figure(dropped, "dropped row")}`, hidden: !dropped });
}

// The files come from the upload's review, so they also hold what was decided there.
async function download(file) {
  let said;
  await attempt("Writing the file…", async () => {
    const review = await call("POST", "/reviews", { run: document.querySelector("[data-review]").dataset.review });
    const { going } = file === "export" ? await call("POST", `/reviews/${review.id}/decisions`, { action: "accept" }) : review;
    location.assign(`/api/reviews/${review.id}/${file}.${review.format}`);
    const guarded = review.guarded && /[ct]sv/.test(review.format) ? ` ${figure(review.guarded, "cell")} like a formula got a ' first.` : "";
    said = `${figure(review.rows - going, "row")} kept, and ${going.toLocaleString("en")} dropped.${guarded} Review rows can change that.`;
  });
  if (said) notify(said);
}

function showForm() {
  showRoles(layout.columns.map(({ name }) => name), layout.roles, columns, correct);
  for (const field of plainFields) if (field !== document.activeElement) field.value = columns[field.name] ?? "";
  byId("uncorrect").hidden = !Object.values(columns).some(Boolean);
}

// The reader has the last word: `Pick (B)` follows `Pick (A)`, however they were given.
function takeChoices(taken) {
  if (!columns.choices || !taken || String(taken) === String(columns.choices)) return;
  remember("choices", taken);
  notify(`By their names, the choices are ${taken.join(", ")}, in that order.`);
}

function show(found) {
  if (found.columns.length) layout = found;
  takeChoices(found.roles?.choices);
  showForm();
  fill("columns", layout.columns.map(columnRow));
  byId("reading").hidden = byId("cells").hidden = !layout.columns.length;
  byId("cells").open ||= Boolean(found.problem);
  const lines = (texts = [], className) => texts.map((text) => element("p", { className }, text));
  byId("warnings").replaceChildren(...lines(found.warnings, "warning"), ...lines(found.notes, "soft"));
  for (const name of document.querySelectorAll("[data-option]")) name.classList.toggle("at-fault", name.dataset.option === found.option);
  say("problem", found.problem);
  for (const id of ["cleaning", "audit", "as-read"]) byId(id).hidden = !found.run;
  if (!found.run) return;
  showCleaning(found.run.result);
  fill("examples", found.rows.map(exampleRow));
  fill("findings", found.run.result.findings.map(findingRow));
  byId("verdict").textContent = found.run.verdict;
  byId("report").href = `/runs/${found.run.id}`;
  document.querySelector("[data-review]").dataset.review = found.run.id;
  say("no-score", found.score_problem);
  byId("score").querySelector("button").disabled = Boolean(found.score_problem);
}

// One at a time, since each audit replaces the last: corrections made meanwhile are sent together.
async function read() {
  if (isReading) return;
  isReading = byId("outcome").inert = byId("cleaning").inert = true;
  let sent, found;
  while (sent !== columns) {
    sent = columns;
    found = await call("POST", `${upload}/audit`, sent).catch(({ message }) => ({ columns: [], warnings: [], problem: message }));
  }
  isReading = byId("outcome").inert = byId("cleaning").inert = false;
  show(found);
}

function remember(flag, value) {
  columns = { ...columns, [flag]: value.length ? value : undefined };
  history.replaceState(null, "", `?${new URLSearchParams({ columns: JSON.stringify(columns) })}`);
}

function correct(flag, value) {
  remember(flag, value);
  notify("");
  showForm();
  read();
}

for (const field of plainFields) field.onchange = () => correct(field.name, field.value);
byId("reading").onsubmit = (event) => event.preventDefault();
byId("accept").onclick = () => download("export");
byId("dropped").onclick = () => download("dropped");
onSubmit(byId("score"), "Starting…", async (form) => {
  for (const box of byId("score").querySelectorAll("[type=checkbox]")) form[box.name] = box.checked;
  await call("POST", `${upload}/score`, { ...form, columns });
  await goTo("/runs");
});
read();
