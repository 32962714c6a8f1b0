import { attempt, byId, call, element, goTo, notify, onSubmit } from "./page.js";

// Every open question is shown, from any window, since one may be what another waits for.
async function showWaiting() {
  const waiting = await call("GET", "/questions"), place = byId("waiting");
  for (const card of [...place.children]) if (!waiting.some(({ id }) => id === card.id)) card.remove();
  for (const { id, question, waiting_for, seconds, longest } of waiting) {
    const onclick = () => call("DELETE", `/questions/${id}`).then(showWaiting, ({ message }) => notify(message, true));
    const parts = [element("span", { className: "asked" }, question), element("span", { className: "soft grow" }), element("button", { onclick }, "Cancel")];
    const card = byId(id) ?? place.appendChild(element("div", { id, className: "card tools" }, ...parts));
    card.children[1].textContent = `Waiting for ${waiting_for}: ${seconds} s${longest ? ` of at most ${longest} s` : ""}`;
  }
}
const look = () => showWaiting().catch(() => {}); // the next look may have an answer
setInterval(look, 1000);
look();

// The page stays free meanwhile. It goes on to the answer of the question that was asked last.
let latest = null;
async function follow(id) {
  latest = id;
  try {
    let state;
    while ((state = (await call("GET", `/questions/${id}`)).state) === "waiting") look();
    if (state === "answered" && latest === id) await goTo(`/ask/${id}`);
  } catch (error) {
    notify(error.message, true);
  }
  look();
}

async function ask(question) {
  follow((await call("POST", "/questions", question)).id);
}

function steer(via) {
  const { model, question, writer } = byId("found").dataset;
  attempt("Asking again…", () => ask({ model, question, writer, via }));
}

onSubmit(byId("ask"), "Asking…", ask);
byId("unsteer")?.addEventListener("click", () => steer({}));
for (const button of document.querySelectorAll("[data-node]")) {
  const { keyword, node } = button.dataset;
  button.onclick = () => steer({ ...JSON.parse(byId("found").dataset.via), [keyword]: node });
}

// A page that Back takes from the browser's memory still holds the next question's choices.
addEventListener("pageshow", ({ persisted }) => persisted && byId("found") && byId("ask")?.reset());

const [question, whole] = [byId("question"), byId("whole")];
if (question) {
  const isOpen = () => question.classList.contains("whole");
  const offer = () => (whole.hidden = !isOpen() && question.scrollHeight < question.clientHeight + 8);
  new ResizeObserver(offer).observe(question);
  whole.onclick = () => {
    whole.ariaExpanded = question.classList.toggle("whole");
    whole.textContent = isOpen() ? "Show less" : "Show the whole question";
  };
}

const linked = [...document.querySelectorAll("[data-nodes]")];
const nodesOf = (each) => each.dataset.nodes.split(" ");
function light(nodes) {
  for (const each of linked) each.classList.toggle("lit", nodesOf(each).some((node) => nodes.includes(node)));
}
for (const each of linked) {
  each.onpointerenter = each.onfocus = () => light(nodesOf(each));
  each.onpointerleave = each.onblur = () => light(linked.includes(document.activeElement) ? nodesOf(document.activeElement) : []);
}
// On a phone, the steps of a citation are seldom on its screen.
for (const citation of document.querySelectorAll(".citation[data-nodes]")) {
  citation.onclick = () => [...document.querySelectorAll("li.lit")].at(-1)?.scrollIntoView({ block: "nearest" });
}
