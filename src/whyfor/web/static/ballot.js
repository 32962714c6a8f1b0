import { onPress, onShortcuts } from "./keys.js";
import { attempt, byId, call, element, onSubmit } from "./page.js";

const SHOWN_FOR = 400; // the milliseconds for which a vote is shown before the next question
const CHOICES = { left: "Answer 1", tie: "a tie", right: "Answer 2" };
const study = `/j/${byId("welcome").dataset.key}`;
const buttons = [...document.querySelectorAll("[data-choice]")];
const nameBox = byId("enter").elements.judge;
// The judge's id is this tab's alone. `chosen` is the place of the button that the arrows have reached.
let judge = sessionStorage.getItem(study), ballot = null, chosen = null;

function choose(place) {
  chosen = place;
  buttons.forEach((button, n) => button.classList.toggle("chosen", n === place));
}

function mark(choice) {
  for (const button of buttons) button.ariaPressed = button.dataset.choice === choice;
}

function show(found) {
  ballot = found;
  choose(null);
  byId("welcome").hidden = Boolean(found);
  byId("known").hidden = true;
  byId("standing").hidden = !found;
  byId("ballot").hidden = !found?.step;
  byId("done").hidden = !found || Boolean(found.step);
  byId("saved").textContent = "";
  if (!found) {
    sessionStorage.removeItem(study);
    nameBox.focus();
    return nameBox.select();
  }
  sessionStorage.setItem(study, judge);
  if (found.voted) localStorage.setItem(`${study}/${found.name}`, judge);
  document.querySelector("progress").value = found.voted;
  byId("name").textContent = found.name;
  byId("voted").textContent = `${found.voted} of ${found.questions} judged`;
  byId("back").disabled = found.step === 1;
  byId("forward").disabled = !found.choice;
  if (!found.step) return;
  byId("step").textContent = `Question ${found.step} of ${found.questions}${found.choice ? `: you chose ${CHOICES[found.choice]}` : ""}`;
  for (const part of ["question", "gold", "left", "right"]) byId(part).textContent = found[part] || "(no answer)";
  byId("identical").hidden = found.left !== found.right;
  mark(found.choice);
  byId("question").focus(); // so that no button has the focus on a question that is yet to be read
  byId("gold").scrollTop = 0;
  scrollTo(0, 0);
}

// With no step, or one past the last, it is the first question that has no vote.
function fetchBallot(step) {
  return call("GET", `${study}?${new URLSearchParams({ judge, ...(step <= ballot?.questions && { step }) })}`);
}

const open = (step) => attempt("", async () => show(await fetchBallot(step)));

// A vote is shown for a moment, in which a second tap does nothing.
function vote(choice) {
  const { step } = ballot;
  attempt("", async () => {
    const moment = new Promise((resolve) => setTimeout(resolve, SHOWN_FOR));
    mark(choice);
    try {
      const [next] = await Promise.all([call("POST", study, { judge, step, choice }), moment]);
      show(next);
      byId("saved").textContent = `Saved: ${CHOICES[choice]} on question ${step}.`;
    } finally {
      mark(ballot.choice);
    }
  });
}

async function start(sameAs = null) {
  const known = sameAs && localStorage.getItem(`${study}/${sameAs}`);
  judge = known || (await call("POST", `${study}/judges`, { name: nameBox.value, same_as: sameAs })).judge;
  show(await fetchBallot());
}

onSubmit(byId("enter"), "", async (form) => {
  const namesakes = await call("GET", `${study}/judges?${new URLSearchParams({ name: form.judge })}`);
  if (!namesakes.length) return start();
  const offer = ({ name, votes }) => onPress(element("button", {}, `Yes, go on as ${name} (${votes} judged)`), () => attempt("", () => start(name)));
  byId("namesakes").replaceChildren(...namesakes.map(offer));
  byId("known").hidden = false;
});
nameBox.oninput = () => (byId("known").hidden = true);
onPress(byId("other"), () => attempt("", start));

// The second click of a slow double click would land on the next question.
for (const button of buttons) onPress(button, (event) => event.detail < 2 && vote(button.dataset.choice));
function move(by) {
  byId("question").focus({ preventScroll: true }); // or Enter would press the button that has the focus
  choose(chosen === null ? 1 + by : Math.max(0, Math.min(2, chosen + by)));
}
const keys = {
  arrowleft: () => move(-1),
  arrowright: () => move(1),
  enter: () => chosen !== null && vote(buttons[chosen].dataset.choice),
};
onShortcuts(keys, () => ballot?.step, () => {
  choose(null);
  return "Typing casts no vote. Choose with ← and →, and vote with Enter.";
});
onPress(byId("back"), () => open((ballot.step ?? ballot.questions + 1) - 1));
onPress(byId("forward"), () => open(ballot.step + 1));
onPress(byId("leave"), () => attempt("", () => show(null)));
if (judge) await open();
if (!ballot) show(null);
