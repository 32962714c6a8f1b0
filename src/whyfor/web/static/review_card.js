// One row of a review, as it is drawn.
import { chordOf, onPress } from "./keys.js";
import { element } from "./page.js";

export const DECIDED = { keep: "kept", drop: "dropped", rewrite: "rewritten" };
const FOLDED_FROM = 700; // characters
const unfolded = new Set(); // so that a card which is drawn again stays open

const tools = (...children) => element("div", { className: "tools" }, ...children);
const label = (text) => element("span", { className: "decision" }, text);
const button = (text, action) => onPress(element("button", {}, text), action);
const named = (name, ...content) => element("div", { className: "named" }, element("span", { className: "soft" }, name), ...content);

// A long text shows its two ends, since a chain's conclusion is at its end.
function folding(key, pieces, className = "") {
  const text = pieces.join(""), whole = () => pieces.map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
  const made = element("p", { className });
  function draw() {
    const isOpen = unfolded.has(key), characters = [...text];
    if (characters.length < FOLDED_FROM) return made.replaceChildren(...whole());
    const toggle = button(isOpen ? "Show less" : `Show all ${characters.length.toLocaleString("en")} characters`, () => {
      unfolded[isOpen ? "delete" : "add"](key);
      draw();
    });
    Object.assign(toggle, { className: "plain fold", ariaExpanded: isOpen });
    const [head, tail] = [characters.slice(0, 220), characters.slice(-220)].map((each) => each.join(""));
    made.replaceChildren(...(isOpen ? [toggle, ...whole()] : [`${head}…`, toggle, `…${tail}`]));
  }
  draw();
  return made;
}

function heading(row, ranked, meanings) {
  const chips = row.tags.map((tag) => element("span", { className: "chip", title: meanings[tag] ?? "" }, tag));
  for (const chip of chips) chip.dataset.effect = chip.textContent === row.reason ? "hurt" : chip.textContent;
  const gain = row.gain === null ? "" : `gain ${row.gain > 0 ? "+" : ""}${row.gain.toFixed(2)}`;
  const chance = ranked ? `${Math.round(100 * row.drop_chance)}% likely a drop` : "";
  const about = element("span", { className: "soft" }, [chance, gain, row.by, row.id].filter(Boolean).join(" · "));
  const standing = row.action ? label(DECIDED[row.action]) : row.reason && label("will be dropped");
  const why = element("span", { className: "why" }, row.problem || meanings[row.reason]);
  return element("div", { className: "tools findings" }, standing, ...chips, why, about);
}

function asked(row) {
  if (row.problem) return element("div", {}, folding(`${row.rank} raw`, [row.raw], "raw"));
  const choices = row.choices.flatMap((c, n) => [n ? " · " : "", c === row.answer ? element("strong", {}, `✓ ${c}`) : c]);
  const gold = named("Gold answer", element("p", { className: "gold" }, row.answer || "none"));
  const conclusion = row.conclusion && named("The chain ends on", element("p", { className: "conclusion" }, row.conclusion));
  return element(
    "div",
    {},
    row.context && folding(`${row.rank} context`, [row.context], "soft"),
    folding(`${row.rank} question`, [row.question]),
    element("small", {}, ...choices),
    (conclusion || !row.choices.includes(row.answer)) && element("div", { className: "answers" }, gold, conclusion),
  );
}

function repeated({ rank, repeats }) {
  const texts = [repeats.question, repeats.rationale].map((text, n) => text && folding(`${rank} repeats ${n}`, [text]));
  return element("div", { className: "repeats" }, named(`Repeats ${repeats.id ? `row ${repeats.id}, ` : ""}${repeats.place}`, ...texts));
}

export function card(row, ranked, meanings, draft) {
  const rationale = folding(`${row.rank} rationale`, row.pieces, "rationale");
  const reply = row.reply && named("Reply", folding(`${row.rank} reply`, [row.reply], "rationale reply"));
  const made = element(
    "li",
    {},
    heading(row, ranked, meanings),
    asked(row),
    element(
      "div",
      {},
      reply ? named("Thoughts", rationale) : rationale,
      reply,
      row.action === "rewrite" && named("Rewritten", folding(`${row.rank} rewrite`, [row.text])),
      row.repeats && repeated(row),
      draft,
    ),
  );
  made.dataset.action = row.action ?? (row.reason ? "proposed" : "");
  return made;
}

export function closedDraft(row, { open, discard }) {
  const buttons = [button("Go on", open), button("Discard", discard)];
  return element("div", { className: "draft" }, folding(`${row.rank} draft`, [row.draft]), tools(label("draft"), ...buttons));
}

// A box for each part, with its text as the file holds it.
export function openDraft(row, { type, save, close, discard }) {
  // An earlier whyfor kept a rewrite or a draft as one text.
  const spread = (parts, text) => parts ?? (text ? row.parts.map((part, n) => (n ? part.text : text)) : null);
  const started = spread(row.rewrite, row.text) ?? row.parts.map((part) => part.text);
  const boxes = (spread(row.draft_parts, row.draft) ?? started).map((value, n) => element("textarea", { value, rows: 5, ariaLabel: row.parts[n].label }));
  const texts = () => boxes.map((box) => box.value);
  const isUnchanged = () => texts().every((text, n) => text === started[n].replace(/\r\n?/g, "\n"));
  let held = true; // the key that opened the box may still be down
  for (const box of boxes) {
    box.oninput = () => type(isUnchanged() ? [] : texts());
    box.onkeydown = (event) => {
      held &&= event.repeat;
      if (held) return event.preventDefault();
      if (event.isComposing || chordOf(event) !== "ctrl+enter") return;
      event.preventDefault();
      if (!event.repeat) save(texts());
    };
  }
  const hint = element("span", { className: "soft keys" }, "Ctrl+Enter saves, and Esc keeps it as a draft");
  const buttons = [button("Save", () => save(texts())), button("Later", close), button("Discard", discard)];
  const fields = boxes.length > 1 ? boxes.map((box) => named(box.ariaLabel, box)) : boxes;
  return element("div", {}, ...fields, tools(...buttons, hint));
}
