"""A cold `whyfor score cose-v1.0` against the same job written with Seq2SeqTrainer."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measuring import WHYFOR, measured, processor

from whyfor.data.corpus import load_corpus
from whyfor.data.examples import baseline_prompt, infusion_prompt
from whyfor.models.backbones import Backbone
from whyfor.models.hardware import choose
from whyfor.models.training.loop import batches
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.settings import ScorerSettings

PEER = Path(__file__).with_name("trainer_peer.py")


def write_rows(path):
    """The very rows that whyfor draws, in the order that it trains on them."""
    settings = ScorerSettings().config()
    Backbone.load(settings.model)  # so that neither side pays for the download
    sample = Sample.of(load_corpus("cose-v1.0"), settings)
    train = [row for batch in batches(sample.train[0], settings.recipe, 0) for row in batch]
    rows = {
        side: [
            {
                "baseline": baseline_prompt(row),
                "infusion": infusion_prompt(row),
                "choices": row.choices,
                "answer": row.answer,
            }
            for row in rows
        ]
        for side, rows in (("train", train), ("eval", sample.eval))
    }
    path.write_text(json.dumps(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuned", action="store_true", help="also time the peer with --tuned")
    peers = {"trainer": []} | ({"trainer_tuned": ["--tuned"]} if parser.parse_args().tuned else {})
    bf16 = choose("cpu").precision == "bf16"
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        rows, out = Path(folder, "rows.json"), Path(folder, "peer.json")
        write_rows(rows)
        command = [*WHYFOR, "score", "cose-v1.0", "--device", "cpu", "--json"]
        for name in ("whyfor", "whyfor_cached"):
            output, figures = measured(command, WHYFOR_HOME=folder)
            found[name] = figures | {key: json.loads(output)[key] for key in ("accuracy", "treu")}
        for name, flags in peers.items():
            _, figures = measured([sys.executable, PEER, rows, out, *flags, *["--bf16"] * bf16])
            ratio = round(figures["seconds"] / found["whyfor"]["seconds"], 2)
            found[name] = figures | json.loads(out.read_text()) | {"ratio": ratio}
    ours, peer = found["whyfor"], found["trainer"]
    holds = {
        "speed": peer["ratio"] >= 3,
        "accuracy": all(ours["accuracy"][k] >= v - 0.02 for k, v in peer["accuracy"].items()),
        "memory": ours["peak_gb"] < 3,
        "cached": found["whyfor_cached"]["seconds"] < 3,
    }
    print(json.dumps({"processor": processor(), "bf16": bf16, **found, "holds": holds}, indent=2))
    sys.exit(not all(holds.values()))


if __name__ == "__main__":
    main()
