"""Whose check of a chain's answer agrees with the published labels: ours, or Math-Verify's?"""

import argparse
import gzip
import json
import logging
import os
import random
import sys
import zlib
from collections import Counter
from pathlib import Path

import psutil
from measuring import processor

from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.rationales.audit.answer_check import check_answer
from whyfor.rationales.audit.inspection import inspect
from whyfor.rationales.audit.settings import CurationOptions


def read(folder, name):
    with gzip.open(folder / name, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file] if ".jsonl" in name else json.load(file)


def case(question, gold, chain, is_right):
    return {"question": question, "answer": gold, "response": chain, "is_right": is_right}


def gsm8k_solutions(folder, last_line=True):
    """Without its last line, `A: 18`, a solution ends on a sentence or a sum."""
    for row in read(folder, "gsm8k_model_solutions.jsonl.gz"):
        gold = row["ground_truth"].rpartition("A: ")[2]
        for sample in (cell for cell in row.values() if isinstance(cell, dict)):
            chain = sample["solution"] if last_line else sample["solution"].split("\nA: ")[0]
            if not chain.startswith("A: "):
                yield case(row["question"], gold, chain, sample["is_correct"])


def processbench_gsm8k(folder):
    """Its problems are GSM8K's, which has the gold answers."""
    tests = read(folder, "gsm8k_test.jsonl.gz")
    golds = {row["question"]: row["answer"].rpartition("#### ")[2] for row in tests}
    for row in read(folder, "processbench_gsm8k.json.gz"):
        chain = "\n\n".join(row["steps"])
        yield case(row["problem"], golds[row["problem"]], chain, row["final_answer_correct"])


def bigbench(folder):
    for row in read(folder, "bigbench_multistep_arithmetic.jsonl.gz"):
        chain = "\n".join(row["steps"])
        yield case(row["input"], row["target"], chain, row["answer"] == row["target"])


def aime(folder):
    """These have no labels."""
    for row in read(folder, "aime2024_traces.jsonl.gz"):
        yield case(row["question"], row["answer"], row["response"], None)


def boxed(question, gold, answer, is_right):
    return case(question, gold, rf"The final answer is $\boxed{{{answer}}}$.", is_right)


def mmlu_pro_options(folder):
    """Each short wrong option that has a digit, offered for the gold option. None should pass."""
    for row in read(folder, "mmlu_pro_llama.jsonl.gz"):
        gold = row["options"][row["answer_index"]].strip("$ ")
        for option in (each.strip("$ ") for each in row["options"]):
            if option != gold and len(gold + option) < 60 and any(map(str.isdigit, option)):
                yield boxed(row["question"], gold, option, False)


def formulas(folder):
    """Synthetic: SymPy respells a random value, and then changes one of its numbers or signs."""
    import sympy

    x, y = sympy.symbols("x y")
    kinds = [
        lambda a, b, c: (a * x + b) * (x - c),
        lambda a, b, c: (a * x + b) / (x + c) + 1,
        lambda a, b, c: (a + sympy.sqrt(b * 11)) / sympy.sqrt(c * 13),
        lambda a, b, c: sympy.pi * (sympy.Rational(a, c) + b),
        lambda a, b, c: sympy.exp(a) * (x + b) - sympy.log(c + 1),
        lambda a, b, c: b * sympy.Rational(1, c + 1) ** (a + 30),
        lambda a, b, c: sympy.Eq(a * x + b * y, c),
        lambda a, b, c: sympy.Eq(y, a * x**2 + b * x + c),
        lambda a, b, c: a * x + b < c,
        lambda a, b, c: sympy.Tuple(sympy.Rational(a, c), b),
        lambda a, b, c: sympy.FiniteSet(b, sympy.sqrt(a * 11), sympy.Rational(1, c + 1)),
    ]

    def respelled(value, draw):
        if isinstance(value, sympy.Eq):
            return sympy.latex(sympy.Eq(2 * (value.rhs - value.lhs), 0))
        if isinstance(value, sympy.Rel):
            return sympy.latex(value.as_set())
        if not isinstance(value, sympy.Expr):
            return sympy.latex(value).replace(r"\frac", r"\dfrac").replace(r"\ ", "")
        other = draw.choice([sympy.expand, sympy.together, sympy.radsimp])(value)
        return draw.choice([sympy.latex, sympy.latex, str])(other).replace("log", "ln")

    draw = random.Random(0)
    for number in range(20 * len(kinds)):
        kind, terms = kinds[number % len(kinds)], [draw.randint(2, 9) for _ in range(3)]
        gold = sympy.latex(kind(*terms)).replace("log", "ln")
        yield boxed(f"Problem {number}", gold, respelled(kind(*terms), draw), True)
        changed = [terms[0], draw.choice([-terms[1], terms[1] + 1]), terms[2]]
        yield boxed(f"Problem {number}", gold, respelled(kind(*changed), draw), False)


SETS = {
    "gsm8k_solutions": gsm8k_solutions,
    "gsm8k_solutions_in_prose": lambda folder: gsm8k_solutions(folder, last_line=False),
    "processbench_gsm8k": processbench_gsm8k,
    "bigbench": bigbench,
    "aime": aime,
    "mmlu_pro_options": mmlu_pro_options,
    "formulas": formulas,
}


def half_of(row):
    """The rules were written on one half of each file's questions."""
    return "held_out" if zlib.crc32(row["question"].encode()) % 2 else "development"


def by_whyfor(cases):
    rows = [{key: row[key] for key in ("question", "answer", "response")} for row in cases]
    corpus = load_corpus(rows, columns=Columns(answer_format="open"))
    return [check_answer(row).outcome for row in corpus.rows]


def by_math_verify(cases):
    """As its README advises: the gold answer as LaTeX, and both readers for the prediction."""
    from math_verify import ExprExtractionConfig, LatexExtractionConfig, parse, verify

    readers = [LatexExtractionConfig(boxed_match_priority=0), ExprExtractionConfig()]
    outcomes = []
    for row in cases:
        gold, said = parse(f"${row['answer']}$"), parse(row["response"], readers)
        outcomes.append("right" if verify(gold, said) else "wrong" if said else "unchecked")
    return outcomes


def agreement(cases, outcomes):
    counts = Counter(zip(outcomes, (row["is_right"] for row in cases), strict=True))
    figures = {"rows": len(cases), **Counter(outcomes)}
    if right := sum(row["is_right"] is True for row in cases):
        figures["kept_that_are_right"] = round(counts["right", True] / figures["right"], 4)
        figures["right_that_are_kept"] = round(counts["right", True] / right, 4)
    return figures


def processor_seconds():
    """Ours compares formulas in a process of its own, which counts too."""
    processes = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def measure(check, cases):
    check([case("q", r"\sqrt{2}", r"\boxed{\sqrt{3}}", False)])  # start-up is left out
    started = processor_seconds()
    outcomes = check(cases)
    rate = round(len(cases) / max(processor_seconds() - started, 0.01))
    held_out = [n for n, row in enumerate(cases) if half_of(row) == "held_out"]
    return {
        "rows_a_second": rate,
        "all": agreement(cases, outcomes),
        "held_out": agreement([cases[n] for n in held_out], [outcomes[n] for n in held_out]),
    }


def false_alarms(folder):
    """Sound chains, with no gold answer, that a fault of the row itself would drop."""
    judged = [
        row for part in ("gsm8k", "math") for row in read(folder, f"processbench_{part}.json.gz")
    ]
    sound = [{"question": r["problem"], "steps": r["steps"]} for r in judged if r["label"] == -1]
    files = {"gsm8k_train": read(folder, "gsm8k_train.jsonl.gz"), "processbench": sound}
    options = CurationOptions(ignore=["copy", "wrong_conclusion", "no_agreement"])
    for name, rows in files.items():
        found, counts = inspect(rows, options), {"all": Counter(), "held_out": Counter()}
        faults = found.faults()
        for row in found.rows:
            for part in counts.keys() & {"all", half_of({"question": row.question})}:
                counts[part][faults.get(row, "passed")] += 1
        yield name, counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", default=os.environ.get("WHYFOR_DATA_DIR"), type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    options = parser.parse_args()
    if not options.data_dir:
        parser.error("Give --data-dir, or set WHYFOR_DATA_DIR. Its chains/ holds the files.")
    logging.disable(logging.WARNING)
    results = {"processor": processor()}
    for name in options.sets:
        cases = list(SETS[name](options.data_dir / "chains"))
        checks = {"whyfor": by_whyfor, "math_verify": by_math_verify}
        results[name] = {peer: measure(check, cases) for peer, check in checks.items()}
    results["sound_rows"] = dict(false_alarms(options.data_dir / "chains"))
    print(json.dumps(results, indent=1))
    ours = results.get("gsm8k_solutions", {}).get("whyfor", {}).get("all")
    sys.exit(ours and (ours["kept_that_are_right"] < 0.99 or ours["right_that_are_kept"] < 0.98))


if __name__ == "__main__":
    main()
