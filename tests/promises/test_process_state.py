"""A library call leaves the user's process as it found it.

The calls run in a new process: in this one, earlier tests would have made any change already.
"""

import csv
import gc
import json
import logging
import os
import random
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from promises import stored_inputs

import whyfor

#: What the calls import. Importing a library has effects that are not whyfor's.
LIBRARIES = ("optuna", "peft", "rouge_score.rouge_scorer", "scipy.stats", "sqlalchemy", "alembic")


def state(looked_up):
    import accelerate
    import huggingface_hub
    import torch
    import transformers

    transformers.logging.set_tqdm_hook(hook := transformers.logging.set_tqdm_hook(None))
    logs = [logging.root, *map(logging.getLogger, ("whyfor", "transformers", *LIBRARIES))]
    return {
        **{f"${name}": value for name, value in os.environ.items()},
        **{f"log {log.name}": (log.level, log.propagate, list(log.handlers)) for log in logs},
        "folder": Path.cwd(),
        "mallopt": looked_up.count("mallopt"),
        "garbage collector": (gc.isenabled(), gc.get_threshold()),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "warnings": list(warnings.filters),
        "csv": csv.field_size_limit(),
        "python's random": random.getstate(),
        "numpy's random": np.random.get_state()[1].tobytes(),
        "numpy's errors": np.geterr(),
        "torch's random": torch.get_rng_state().numpy().tobytes(),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "progress bars": (transformers.logging.is_progress_bar_enabled(), hook),
        "the hub's progress bars": huggingface_hub.utils.are_progress_bars_disabled(),
        "accelerate": dict(accelerate.PartialState._shared_state),
    }


def public_calls():
    from tiny import stock

    held, small = stock("backbone"), {"train_rows": 2, "eval_rows": 2}
    Path("rows.csv").write_text("question,answer,rationale\nwhy fig,salt,it is dry\n")
    return {
        "convert": lambda: whyfor.convert("rows.json", rationale="tells").save("rows.jsonl"),
        "audit": lambda: whyfor.audit("rows.csv", answer_format="open"),
        "score": lambda: stored_inputs.score(**small).save("score.html"),
        "cached score": lambda: stored_inputs.score(**small),
        "lora": lambda: stored_inputs.score(model="gpt2", lora=True, precision="bf16", **small),
        "compare": lambda: whyfor.compare(
            "rows.json", rationale=["tells", "noise"], **small, **stored_inputs.CPU
        ),
        "select": lambda: whyfor.select(
            "rows.json", rationale="noise", **small, **stored_inputs.CPU
        ),
        "graph": lambda: whyfor.graph.build([("fig", "Likes", "salt")], out="built"),
        "explain": lambda: whyfor.explain("rows.json", graph="graph", out="explained.json"),
        "train": lambda: stored_inputs.train(**small),
        "load": lambda: whyfor.load("model"),
        "ask": lambda: whyfor.ask("model", "why fig", max_tokens=2),
        "attach": lambda: whyfor.attach(*held, "graph").save("attached"),
        "evaluate": lambda: stored_inputs.evaluate(
            metrics="rouge,paths,bertscore,bartscore", **stored_inputs.JUDGES
        ),
        "study": lambda: whyfor.study(
            "negation", data="rows.json", rationale="tells", **small, **stored_inputs.CPU
        ),
        "tune": lambda: stored_inputs.tune(1),
        "cache": whyfor.cache,
    }


def changes():
    """By call, what it left changed."""
    for library in LIBRARIES:
        __import__(library)
    calls, looked_up = public_calls(), []
    # `mallopt` has no getter, but ctypes tells of each function that it looks up.
    sys.addaudithook(lambda event, about: event == "ctypes.dlsym" and looked_up.append(about[1]))
    found = {}
    for name, call in calls.items():
        before = state(looked_up)
        call()
        after = state(looked_up)
        found[name] = sorted(key for key in before | after if before.get(key) != after.get(key))
    return {name: changed for name, changed in found.items() if changed}


@pytest.mark.slow
def test_no_call_changes_the_process(tmp_path):
    stored_inputs.lay_out(tmp_path)
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, __file__]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | paths)
    assert json.loads(output) == {}


if __name__ == "__main__":
    print(json.dumps(changes()))
