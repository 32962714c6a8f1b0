// Rewrites in progress. What is typed is in the browser's storage at once, until the server has it.
import { call, notify } from "./page.js";

export function draftsOf(review, onStored) {
  const prefix = `drafts${review}/rows/`;
  let sending = Promise.resolve();

  async function sendOne(key) {
    const text = localStorage.getItem(key);
    const reply = await call("PUT", `${key.slice("drafts".length)}/draft`, { parts: JSON.parse(text) });
    if (localStorage.getItem(key) === text) localStorage.removeItem(key);
    onStored(reply);
  }

  // One round at a time, so that an earlier text never lands on a later one.
  function send() {
    const sendAll = () => Promise.all(Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map(sendOne));
    sending = sending.then(sendAll).catch((error) => notify(`${error.message} This browser still holds the draft.`, true));
    return sending;
  }

  function store(rank, parts) {
    localStorage.setItem(prefix + rank, JSON.stringify(parts));
    return send();
  }

  return { send, store, unsent: (rank) => JSON.parse(localStorage.getItem(prefix + rank)) };
}
