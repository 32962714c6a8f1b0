import { attempt, byId, call, isShortcut, onSubmit } from "./page.js";

const study = `/j/${byId("welcome").dataset.key}`;
const buttons = [...document.querySelectorAll("[data-choice]")];
let judge = sessionStorage.getItem(study), ballot = null;

function show(found) {
  ballot = found;
  byId("welcome").hidden = Boolean(found);
  byId("standing").hidden = !found;
  byId("ballot").hidden = !found?.step;
  byId("done").hidden = !found || Boolean(found.step);
  if (!found) return byId("enter").elements.judge.focus();
  document.querySelector("progress").value = found.voted;
  byId("voted").textContent = `${judge}: ${found.voted} of ${found.questions} judged`;
  byId("back").disabled = found.step === 1;
  if (!found.step) return;
  for (const part of ["question", "gold", "left", "right"]) byId(part).textContent = found[part] || "(no answer)";
  for (const button of buttons) button.ariaPressed = button.dataset.choice === found.choice;
  byId("gold").scrollTop = 0;
  scrollTo(0, 0);
}

async function open(step) {
  show(await call("GET", `${study}?${new URLSearchParams({ judge, ...(step && { step }) })}`));
  sessionStorage.setItem(study, judge);
}

function vote(choice) {
  if (ballot?.step) attempt("", async () => show(await call("POST", study, { judge, step: ballot.step, choice })));
}

onSubmit(byId("enter"), "", (form) => {
  judge = form.judge.trim();
  return open();
});
// The second click of a double click would land on the next question.
for (const button of buttons) button.onclick = (event) => event.detail < 2 && vote(button.dataset.choice);
addEventListener("keydown", (event) => {
  const button = buttons.find((each) => each.dataset.key === event.key.toLowerCase());
  if (button && isShortcut(event) && !event.repeat) vote(button.dataset.choice);
});
byId("back").onclick = () => attempt("", () => open((ballot.step ?? ballot.questions + 1) - 1));
byId("leave").onclick = () => {
  sessionStorage.removeItem(study);
  show(null);
};
show(null);
if (judge) attempt("", open);
