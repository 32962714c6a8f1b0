import { byId, call, element, onSubmit } from "./page.js";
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
  const roles = role && !(role in ROLES) ? { ...ROLES, [role]: role } : ROLES;
  for (const [value, label] of Object.entries(roles)) select.add(new Option(label, value, false, value === role));
  return element("tr", {}, ...[name, select, cells.join("  |  ")].map((cell) => element("td", {}, cell)));
}

function findingRow({ kind, count, share, meaning, advice }) {
  const size = element("td", { className: "figure" }, `${count.toLocaleString("en")} (${(100 * share).toFixed(1)}%)`);
  return element("tr", {}, element("td", {}, kind), size, element("td", {}, meaning, element("small", {}, advice)));
}

function say(problem) {
  Object.assign(byId("problem"), { textContent: problem ?? "", hidden: !problem });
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

byId("reading").onchange = ({ target }) => {
  const selects = [...byId("columns").querySelectorAll("select")];
  const chosen = (role) => selects.filter((select) => select.value === role);
  if (target.name && target.value !== "choices") {
    for (const other of chosen(target.value)) if (other !== target) other.value = "";
  }
  columns = { answer_format: byId("format").value || null };
  for (const role of Object.keys(ROLES).filter(Boolean)) {
    const names = chosen(role).map((select) => select.name);
    if (names.length) columns[role] = role === "choices" ? names : names[0];
  }
  history.replaceState(null, "", `?${new URLSearchParams({ columns: JSON.stringify(columns) })}`);
  read();
};

onSubmit(byId("score"), "Starting…", async (form) => {
  await call("POST", `${upload}/score`, { ...form, controls: "controls" in form, columns });
  location.href = "/runs";
});
read();
