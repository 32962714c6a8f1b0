"""Review's keys, by their initials: keep, drop, edit, save, undo and redo."""

KEYS = {
    "k": "ArrowRight",
    "d": "ArrowLeft",
    "e": "Enter",
    "s": "Control+Enter",
    "u": "Control+z",
    "r": "Control+y",
}


def keys(page, initials):
    for initial in initials:
        page.keyboard.press(KEYS[initial])
