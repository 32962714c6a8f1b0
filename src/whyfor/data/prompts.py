"""The unified format of the TREU paper's Figure 1."""

from whyfor.data.examples import Example

SEPARATOR = "<sep>"


def baseline_prompt(example: Example) -> str:
    choices = "".join(f" choice{n}: {choice}" for n, choice in enumerate(example.choices, 1))
    return f"explain: {example.asked}{choices}"


def infusion_prompt(example: Example, separator: str = SEPARATOR) -> str:
    return f"{baseline_prompt(example)} {separator} because {example.rationale}"
