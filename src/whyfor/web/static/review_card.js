// One row of a review, as it is drawn.
import { chordOf, onPress } from "./keys.js";
import { element } from "./page.js";

export const DECIDED = { keep: "kept", drop: "dropped", rewrite: "rewritten" };

const tools = (...children) => element("div", { className: "tools" }, ...children);
const label = (text) => element("span", { className: "decision" }, text);
const button = (text, action) => onPress(element("button", {}, text), action);

export function card(row, ranked, draft) {
  const choices = row.choices.flatMap((c, n) => [n ? " · " : "", c === row.answer ? element("strong", {}, `✓ ${c}`) : c]);
  const pieces = row.pieces.map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
  const chips = row.tags.map((tag) => element("span", { className: "chip" }, tag));
  for (const chip of chips) chip.dataset.effect = chip.textContent;
  const gain = row.gain === null ? "" : `gain ${row.gain > 0 ? "+" : ""}${row.gain.toFixed(2)}`;
  const chance = ranked ? `${Math.round(100 * row.drop_chance)}% likely a drop` : "";
  const about = element("span", { className: "soft" }, [chance, gain, row.by, row.id].filter(Boolean).join(" · "));
  const made = element(
    "li",
    {},
    element("div", {}, element("p", {}, row.question), element("small", {}, ...choices)),
    element(
      "div",
      {},
      element("p", { className: "rationale" }, ...pieces),
      row.action === "rewrite" && element("p", {}, row.text),
      tools(row.action && label(DECIDED[row.action]), ...chips, about),
      draft,
    ),
  );
  made.dataset.action = row.action ?? "";
  return made;
}

export function closedDraft(row, { open, discard }) {
  const buttons = [button("Go on", open), button("Discard", discard)];
  return element("div", { className: "draft" }, element("p", {}, row.draft), tools(label("draft"), ...buttons));
}

export function openDraft(row, { type, save, close, discard }) {
  const value = row.draft || (row.text ?? row.rationale);
  const box = element("textarea", { value, rows: 5, ariaLabel: "The new rationale" });
  const started = (row.text ?? row.rationale).replace(/\r\n?/g, "\n"); // as a box holds it
  box.oninput = () => type(box.value === started ? "" : box.value);
  let held = true; // the key that opened the box may still be down
  box.onkeydown = (event) => {
    held &&= event.repeat;
    if (held) return event.preventDefault();
    if (event.isComposing || chordOf(event) !== "ctrl+enter") return;
    event.preventDefault();
    if (!event.repeat) save(box.value);
  };
  const hint = element("span", { className: "soft keys" }, "Ctrl+Enter saves, and Esc keeps it as a draft");
  const buttons = [button("Save", () => save(box.value)), button("Later", close), button("Discard", discard)];
  return element("div", {}, box, tools(...buttons, hint));
}
