"""A cold `whyfor score cose-v1.0` against the same job written with Seq2SeqTrainer."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from measuring import WHYFOR, measured, processor

from whyfor.data.corpus import load_corpus
from whyfor.data.examples import baseline_prompt, infusion_prompt
from whyfor.models.backbones import Backbone
from whyfor.models.hardware import choose
from whyfor.models.training.loop import batches
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.settings import ScorerSettings

PEER = Path(__file__).with_name("trainer_peer.py")


def write_rows(path, seed):
    """The very rows that whyfor draws, in the order that it trains on them."""
    settings = ScorerSettings(seeds=[seed]).config()
    Backbone.load(settings.model)  # so that neither side pays for the download
    sample = Sample.of(load_corpus("cose-v1.0"), settings)
    train = [row for batch in batches(sample.train[seed], settings.recipe, seed) for row in batch]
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


def one_run(seed, peers):
    """Each side's seconds, peak memory and accuracies."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        rows, out = Path(folder, "rows.json"), Path(folder, "peer.json")
        write_rows(rows, seed)
        command = [*WHYFOR, "score", "cose-v1.0", "--seeds", f"{seed},", "--device", "cpu"]
        for name in ("whyfor", "whyfor_cached"):
            output, figures = measured([*command, "--json"], WHYFOR_HOME=folder)
            found[name] = figures | json.loads(output)["accuracy"]
        for name, flags in peers.items():
            _, figures = measured([sys.executable, PEER, rows, out, *flags])
            found[name] = figures | json.loads(out.read_text())["accuracy"]
    print(json.dumps({"seed": seed, **found}), file=sys.stderr)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuned", action="store_true", help="also time the peer with --tuned")
    parser.add_argument("--seeds", type=int, default=3, help="one cannot show a gap of .02")
    options = parser.parse_args()
    flags = ["--bf16"] if choose("cpu").precision == "bf16" else []
    peers = {"trainer": flags} | ({"trainer_tuned": [*flags, "--tuned"]} if options.tuned else {})
    runs = [one_run(seed, peers) for seed in range(options.seeds)]
    means = {
        name: {key: round(fmean(run[name][key] for run in runs), 3) for key in figures}
        for name, figures in runs[0].items()
    }
    ours, peer = means["whyfor"], means["trainer"]
    for name in peers:
        means[name]["ratio"] = round(means[name]["seconds"] / ours["seconds"], 2)
    holds = {
        "speed": peer["ratio"] >= 3,
        "accuracy": all(ours[arm] >= peer[arm] - 0.02 for arm in ours if "|" in arm),
        "memory": all(run["whyfor"]["peak_gb"] < 3 for run in runs),
        "cached": all(run["whyfor_cached"]["seconds"] < 3 for run in runs),
    }
    found = {"processor": processor(), "bf16": bool(flags), **means, "holds": holds}
    print(json.dumps(found, indent=2))
    sys.exit(not all(holds.values()))


if __name__ == "__main__":
    main()
