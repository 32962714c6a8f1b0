"""Record what the first release caches, and work that it left half done: `stored/1-pins`.

It was run once, with that release first on PYTHONPATH, and `tests` after it. `test_pins.py` makes
the same calls with today's code.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock

from tiny import FRUITS, bart_tokenizer

import whyfor

STORED = Path(__file__).resolve().with_name("stored")
PINS = STORED / "1-pins"
CPU = {"model": "backbone", "precision": "fp32", "device": "cpu"}
#: These keys hash the bytes of a model that was just trained, which vary with the processor.
UNPORTABLE = {"study": ("answers", "rouge")}


def score(data="rows.json", **more):
    return whyfor.score(data, **CPU | {"rationale": "tells"} | more)


def train(**more):
    return whyfor.train("pairs.json", out="trained", **CPU | {"graph": "graph"} | more)


def evaluate(**more):
    return whyfor.evaluate("model", "unseen.json", device="cpu", max_tokens=4, **more)


def tune(trials):
    return whyfor.tune("pairs.json", graph="graph", trials=trials, **CPU)


SIZES = {"batch_size": 4, "learning_rate": 0.01, "max_length": 40, "target_length": 12}
JUDGES = {"bertscore_model": "roberta", "bertscore_layer": 1, "bartscore_model": "bart"}
CALLS = {
    "score": score,
    "score sizes": lambda: score(**SIZES, seeds=[7], truncate="end", train_rows=6, eval_rows=2),
    "score standard": lambda: score(preset="standard", train_rows=4),
    "score paper": lambda: score(preset="paper", train_rows=2, target_length=8),
    "score bf16": lambda: score(precision="bf16", train_rows=2),
    "score controls": lambda: score(controls=True),
    "score self-rationalization": lambda: score(self_rationalization=True, target_length=8),
    "score open": lambda: score("open.json", answer_format="open", target_length=8),
    "score bart": lambda: score(model="bart"),
    "score decoder": lambda: score(model="gpt2"),
    "score lora": lambda: score(lora=True, **SIZES),
    "score lora decoder": lambda: score(model="gpt2", lora=True, **SIZES),
    "score resumed": lambda: score(**SIZES),
    "select": lambda: whyfor.select("rows.json", rationale="noise", keep=0.9, verify=True, **CPU),
    "select chains": lambda: whyfor.select(
        "open.json", rationale="tells", answer_format="open", target_length=8, keep=0.9, **CPU
    ),
    "train": train,
    "train plain": lambda: train(graph=None, walk=False),
    "train bart": lambda: train(model="bart"),
    "train sizes": lambda: train(
        **SIZES, seed=3, depths=[2], max_keywords=2, max_neighbours=4, walk_learning_rate=0.02
    ),
    "train paper": lambda: train(preset="paper"),
    "evaluate": evaluate,
    "evaluate judges": lambda: evaluate(metrics="bertscore,bartscore", beams=2, **JUDGES),
    "study": lambda: whyfor.study(
        "revelio-layers", data="pairs.json", graph="graph", train_rows=4, eval_rows=2, **CPU
    ),
    "tune": lambda: tune(2),
}
#: Calls that were stopped after their first checkpoint.
STOPPED = ("score resumed", "train paper")
#: Calls whose trained weights are kept, with the step that holds them.
KEPT = {"score lora": "fine-tune", "score lora decoder": "fine-tune", "train": "answerer"}
FIGURES = ("accuracy", "validation_loss", "search", "loss", "best")


def lay_out(folder):
    """The inputs of every call."""
    for name in ("backbone", "graph", "model"):
        shutil.copytree(STORED / "1" / name, folder / name)
    shutil.copy(STORED / "1" / "rows.json", folder)
    shutil.copytree(PINS / "inputs", folder, dirs_exist_ok=True)


def cached(home, name):
    """Each entry, as `step/key`, with its value where that is plain data and holds no timing."""
    found = {}
    for folder in sorted(Path(home).glob("runs/v1/*/*/")):
        step, value = folder.parent.name, folder / "value.json"
        if not folder.suffix and step not in UNPORTABLE.get(name, ()):
            plain = value.exists() and step != "trial"
            found[f"{step}/{folder.name}"] = json.loads(value.read_bytes()) if plain else None
    return found


def said(result):
    """Its main figures, and its signatures without the version."""
    content = result.to_dict()
    found = {key: content[key] for key in (*FIGURES, "signatures") if key in content}
    if "signature" in content:
        found["signature"] = content["signature"].partition("|version:")[0]
    return found


def make_inputs(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = bart_tokenizer()
    shared = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 2}
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 4}
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    bart = transformers.BartConfig(
        **shared, **sizes, d_model=4, max_position_embeddings=160, init_std=0.3
    )
    gpt2 = transformers.GPT2Config(
        **shared, n_embd=4, n_layer=2, n_head=2, n_positions=256, initializer_range=0.3
    )
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 4}
    roberta = transformers.RobertaConfig(**shared, **sizes, hidden_size=4)
    for name, model in {
        "bart": transformers.BartForConditionalGeneration(bart),
        "gpt2": transformers.GPT2LMHeadModel(gpt2),
        "roberta": transformers.RobertaModel(roberta),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
        vocabulary = folder / name / "tokenizer.json"
        vocabulary.write_text(json.dumps(json.loads(vocabulary.read_bytes())))
    rows = json.loads((STORED / "1" / "rows.json").read_bytes())
    for name, content in {
        "open": [{key: row[key] for key in ("question", "answer", "tells")} for row in rows],
        "pairs": [
            {"question": f"why {fruit} {age}", "answer": answer}
            for fruit in FRUITS
            for age, answer in (("red", "salt"), ("old", "ice road"))
        ],
        "unseen": [{"question": f"what is {fruit}", "answer": "salt"} for fruit in FRUITS],
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def stop_at_a_checkpoint(call):
    """After the third step, when a run that keeps its best epoch has one."""
    from whyfor.training import loop

    save = loop.Checkpoints.save

    def save_and_stop(self, step, seconds):
        save(self, step, seconds)
        if step == 3 or (step == 2 and not self.best.exists()):
            raise KeyboardInterrupt

    with (
        mock.patch.object(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0),
        mock.patch.object(loop.Checkpoints, "save", save_and_stop),
        suppress(KeyboardInterrupt),
    ):
        call()


def keep(pattern, name):
    home = Path(os.environ["WHYFOR_HOME"])
    for path in home.glob(pattern):
        if path.is_file() and path.suffix != ".lock":
            target = PINS / name.replace(" ", "-") / path.relative_to(home)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)


def record(name, call):
    os.environ["WHYFOR_HOME"] = name
    if name in STOPPED:
        stop_at_a_checkpoint(call)
        keep("runs/v1/*/*.partial/*", name)
        shutil.rmtree(name)
    pin = {"said": said(call()), "cached": cached(name, name)}
    if name in KEPT:
        keep(f"runs/v1/{KEPT[name]}/**/*", name)
    return pin


def main():
    from whyfor.web.worker import Job

    make_inputs(PINS / "inputs")
    work = Path(tempfile.gettempdir(), "whyfor-examples")
    lay_out(work)
    os.chdir(work)
    pins = {name: record(name, call) for name, call in CALLS.items()}

    with closing(sqlite3.connect("tune/tune.sqlite")) as database:
        database.executescript("pragma journal_mode = delete; pragma page_size = 512; vacuum")
    keep("tune.sqlite", "tune")
    pins["tune on"] = {"said": {"trials": tune(3)["trials"]}}

    job = Job.create(
        "score", "rows.json", keywords={"data": "rows.json", "rationale": "tells"} | CPU, study=None
    )
    job.update(state="running", step="[1/6] Fine-tuning Baseline", share=0.5, seconds_left=2.0)
    keep("jobs/*/job.json", "job")

    rounded = json.loads(json.dumps(pins), parse_float=lambda text: float(f"{float(text):.6g}"))
    lines = [f"{json.dumps(name)}: {json.dumps(pin)}" for name, pin in rounded.items()]
    (PINS / "pins.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
