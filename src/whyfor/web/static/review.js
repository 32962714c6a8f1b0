import { byId, call, element, isShortcut, notify } from "./page.js";

const DECIDED = { keep: "kept", drop: "dropped", rewrite: "rewritten" };
const review = `/reviews/${byId("cards").dataset.reviewId}`;
const filters = byId("filters");
const isRanked = () => filters.elements.ranked.checked;
let rows = [], at = 0, next = null;
let starts = [0]; // the `after` of each page up to this one

// Keys pressed in a rush each wait their turn. After a failure, those behind it are dropped.
let queue = Promise.resolve(), failures = 0;
function inTurn(work) {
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

function card(row) {
  const choices = row.choices.flatMap((c, n) => [n ? " · " : "", c === row.answer ? element("strong", {}, `✓ ${c}`) : c]);
  const pieces = row.pieces.map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
  const chips = row.tags.map((tag) => element("span", { className: "chip" }, tag));
  for (const chip of chips) chip.dataset.effect = chip.textContent;
  const gain = row.gain === null ? "" : `gain ${row.gain > 0 ? "+" : ""}${row.gain.toFixed(2)}`;
  const chance = isRanked() ? `${Math.round(100 * row.drop_chance)}% likely a drop` : "";
  const about = element("span", { className: "soft" }, [chance, gain, row.by, row.id].filter(Boolean).join(" · "));
  const made = element(
    "li",
    { onclick: () => select(rows.indexOf(row)) },
    element("div", {}, element("p", {}, row.question), element("small", {}, ...choices)),
    element(
      "div",
      {},
      element("p", { className: "rationale" }, ...pieces),
      row.action === "rewrite" && element("p", {}, row.text),
      element("div", { className: "tools" }, row.action && element("span", { className: "decision" }, DECIDED[row.action]), ...chips, about),
    ),
  );
  made.dataset.action = row.action ?? "";
  return made;
}

function select(index) {
  at = Math.max(0, Math.min(index, rows.length - 1));
  [...byId("cards").children].forEach((each, n) => (each.ariaCurrent = n === at));
  byId("cards").children[at]?.scrollIntoView({ block: "nearest" });
}

function count(counts) {
  const parts = Object.entries({ ...DECIDED, undecided: "to go" });
  byId("counts").textContent = parts.map(([key, word]) => `${counts[key].toLocaleString("en")} ${word}`).join(" · ");
}

async function load(pages, index = 0) {
  const query = new URLSearchParams([...new FormData(filters), ["after", pages.at(-1)]]);
  ({ rows, next } = await call("GET", `${review}/rows?${query}`));
  starts = pages;
  history.replaceState(null, "", `?${query}`);
  byId("cards").replaceChildren(...rows.map(card));
  byId("none").hidden = rows.length > 0;
  byId("previous").disabled = starts.length < 2;
  byId("next").disabled = next === null;
  select(index);
}

const forward = () => next !== null && load([...starts, next]);
const backward = (index) => starts.length > 1 && load(starts.slice(0, -1), index);
const down = () => (at + 1 < rows.length ? select(at + 1) : forward());
const up = () => (at > 0 ? select(at - 1) : backward(Infinity));

function redraw(index, changes) {
  byId("cards").children[index].replaceWith(card(Object.assign(rows[index], changes)));
  select(index);
}

async function decide(action, text = null, index = at) {
  if (!rows[index]) return;
  count((await call("PUT", `${review}/rows/${rows[index].rank}`, { action, text })).counts);
  redraw(index, { action, text });
  await down();
}

async function undo() {
  const { row, counts } = await call("POST", `${review}/undo`);
  count(counts);
  if (!row) return notify("There is nothing to undo.");
  const place = () => rows.findIndex((each) => each.rank === row.rank);
  const before = (isRanked() ? row.place : row.rank) - 1; // below 0 if the ranking lacks it
  if (place() < 0 && before >= 0) await load([...starts.filter((start) => start < before), before]);
  if (place() < 0) return notify(`Undone on row ${row.id}, which this filter hides.`);
  redraw(place(), row);
}

function showRanking(ranking) {
  byId("ranked").hidden = byId("ranking").hidden = !ranking;
  if (!ranking) return;
  const [value, low, high] = ["value", "low", "high"].map((key) => ranking.auroc[key].toFixed(2));
  const [kept, dropped] = [ranking.kept, ranking.dropped].map((n) => n.toLocaleString("en"));
  byId("ranking").textContent = `Learnt from ${kept} keeps and ${dropped} drops. On questions that it had not seen, its AUROC is ${value} [${low}, ${high}], where chance has 0.50: ${ranking.reading}. It decides nothing.`;
}

async function rank() {
  byId("rank").disabled = true;
  try {
    showRanking((await call("POST", `${review}/ranking`)).ranking);
  } finally {
    byId("rank").disabled = false;
  }
  filters.elements.ranked.checked = true;
  await load([0]);
}

function rewrite() {
  const [index, here] = [at, byId("cards").children[at]];
  if (!here) return;
  if (!here.querySelector("textarea")) {
    const box = element("textarea", { value: rows[index].text ?? rows[index].rationale, rows: 3, ariaLabel: "The new rationale" });
    const save = () => inTurn(() => box.isConnected && decide("rewrite", box.value.trim(), index));
    box.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") redraw(index, {});
      if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        save();
      }
    };
    const hint = element("span", { className: "soft keys" }, "Enter saves, Shift+Enter breaks the line, Esc leaves it");
    here.lastChild.append(box, element("div", { className: "tools" }, element("button", { onclick: save }, "Save"), hint));
  }
  here.querySelector("textarea").focus();
}

const KEYS = { k: () => decide("keep"), d: () => decide("drop"), e: rewrite, u: undo, arrowdown: down, arrowup: up };
let opening = false; // what is typed before the box is there must not decide on rows
function press(key) {
  opening = key === "e";
  inTurn(KEYS[key]);
  if (opening) queue = queue.then(() => (opening = false));
}
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!Object.hasOwn(KEYS, key) || !isShortcut(event) || event.target.matches("select")) return;
  event.preventDefault();
  if (!opening && (!event.repeat || key.startsWith("arrow"))) press(key);
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => press(button.dataset.key);
byId("rank").onclick = () => inTurn(rank);
byId("next").onclick = () => inTurn(forward);
byId("previous").onclick = () => inTurn(() => backward(0));
filters.onchange = ({ target }) => {
  target.blur();
  inTurn(() => load([0]));
};

const wanted = new URLSearchParams(location.search);
for (const select of filters.querySelectorAll("select")) select.value = wanted.get(select.name) ?? "";
filters.elements.undecided.checked = wanted.has("undecided");
const ranking = JSON.parse(byId("ranking").dataset.ranking);
filters.elements.ranked.checked = Boolean(ranking) && wanted.has("ranked");
showRanking(ranking);
count(JSON.parse(byId("cards").dataset.counts));
inTurn(() => load([...new Set([0, Number(wanted.get("after")) || 0])]));
