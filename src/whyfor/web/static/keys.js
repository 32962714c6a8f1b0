// Keys and buttons that change stored work. No character is a shortcut, so typing never does.
import { notify } from "./page.js";

const takesKeys = (target) => target.matches("textarea, select, input:not([type=checkbox])");
export const isCharacter = (event) => [...event.key].length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);

// Such as "arrowleft" or "ctrl+shift+z". A Mac's Command key counts as Ctrl.
export function chordOf({ key = "", ctrlKey, metaKey, altKey, shiftKey }) {
  return [(ctrlKey || metaKey) && "ctrl", altKey && "alt", shiftKey && "shift", key.toLowerCase()].filter(Boolean).join("+");
}

// `actions` has a function for each chord. Only moving up and down repeats when held.
// `onTyping` gives the hint for someone who types outside any field.
export function onShortcuts(actions, areOn, onTyping) {
  addEventListener("keydown", (event) => {
    if (takesKeys(event.target) || !areOn()) return;
    const chord = chordOf(event);
    if (isCharacter(event)) {
      const hint = onTyping();
      if (event.key === " ") return;
      document.activeElement.blur(); // or the next space would press a button that has the focus
      return notify(hint);
    }
    if (!Object.hasOwn(actions, chord) || (chord === "enter" && event.target.matches("a, button, summary"))) return;
    event.preventDefault();
    if (!event.repeat || ["arrowup", "arrowdown"].includes(chord)) actions[chord]();
  });
}

// A clicked button gives up the focus, or a later Space or Enter would press it again.
export function onPress(button, action) {
  button.onkeydown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  button.onmousedown = (event) => event.preventDefault(); // also if the click is called off
  button.onclick = (event) => {
    if (event.detail) document.activeElement.blur();
    action(event);
  };
  return button;
}
