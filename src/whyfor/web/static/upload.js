import { byId, call, element, notify, onSubmit } from "./page.js";
import "./run.js";

const ROLES = {
  "": "not used", question: "question", choices: "choices", answer: "answer", rationale: "rationale",
  id: "id", by: "annotator", group: "group",
};
const upload = `/uploads/${byId("reading").dataset.upload}`;
// Kept in the address, so that a reload keeps the corrections.
let columns = JSON.parse(new URLSearchParams(location.search).get("columns") ?? "{}");
let latest = 0;

function columnRow({ name, role, cells }) {
  const select = element("select", { ariaLabel: `Read ${name} as`, name });
  select.dataset.role = role ?? "";
  const roles = role && !(role in ROLES) ? { ...ROLES, [role]: role } : ROLES;
  for (const [value, label] of Object.entries(roles)) select.add(new Option(label, value, false, value === role));
  return element("tr", {}, ...[name, select, cells.join("  |  ")].map((cell) => element("td", {}, cell)));
}

function findingRow({ kind, count, share, meaning, advice }) {
  const size = element("td", { className: "figure" }, `${count.toLocaleString("en")} (${(100 * share).toFixed(1)}%)`);
  return element("tr", {}, element("td", {}, kind), size, element("td", {}, meaning, element("small", {}, advice)));
}

function say(problem) {
  // The library's messages speak of flags.
  const text = problem?.replace(/(?:Name it|Name another|Choose) with --(\w+)\./, "Choose the $1 above.");
  Object.assign(byId("problem"), { textContent: text ?? "", hidden: !problem });
}

async function read() {
  const mine = ++latest;
  byId("audit").className = "stale";
  byId("format").value = columns.answer_format ?? "";
  const found = await call("POST", `${upload}/audit`, columns).catch(({ message }) => ({ columns: [], problem: message }));
  if (mine !== latest) return;
  if (found.columns.length) byId("columns").tBodies[0].replaceChildren(...found.columns.map(columnRow));
  byId("reading").hidden = !byId("columns").tBodies[0].rows.length;
  say(found.problem);
  Object.assign(byId("audit"), { hidden: !found.run, className: "" });
  if (!found.run) return;
  byId("verdict").textContent = found.run.verdict;
  byId("findings").tBodies[0].replaceChildren(...found.run.result.findings.map(findingRow));
  byId("report").href = `/runs/${found.run.id}`;
  document.querySelector("[data-review]").dataset.review = found.run.id;
}

// Answers that are letters or numbers count on this order, so B before A in a file must not set it.
function inOrder(choices) {
  const stems = new Set(choices.map((name) => name.replace(/(\d+|[a-z])$/i, "")));
  return stems.size > 1 ? choices : choices.sort(new Intl.Collator("en", { numeric: true }).compare);
}

// Only the roles that a correction touches are sent: the table cannot say all of how the rest is read.
function correct(select) {
  const selects = [...byId("columns").querySelectorAll("select")];
  const chosen = (role) => selects.filter((each) => each.value === role);
  for (const other of select.value === "choices" ? [] : chosen(select.value)) {
    if (other !== select) other.value = other.dataset.role = "";
  }
  for (const role of [select.dataset.role, select.value].filter((role) => role && role in ROLES)) {
    const names = chosen(role).map((each) => each.name);
    columns[role] = role === "choices" && names.length ? inOrder(names) : names[0];
  }
  select.dataset.role = select.value;
}

byId("reading").onchange = async ({ target }) => {
  const { name, value } = target;
  if (name) correct(target);
  else columns.answer_format = value || undefined;
  history.replaceState(null, "", `?${new URLSearchParams({ columns: JSON.stringify(columns) })}`);
  notify("");
  await read();
  const again = [...byId("columns").querySelectorAll("select")].find((each) => each.name === name)?.value;
  if (again && !value) notify(`${name} is read as ${again} because of its name. Give that role to another column, or rename it.`);
};

onSubmit(byId("score"), "Starting…", async (form) => {
  for (const box of byId("score").querySelectorAll("[type=checkbox]")) form[box.name] = box.checked;
  await call("POST", `${upload}/score`, { ...form, columns });
  location.href = "/runs";
});
read();
