"""The docs' examples, run as they are written: offline, with tiny models under the real names."""

import csv
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import transformers
from doc_examples import Reader, blocks
from rated import rated_rows
from tiny import FILLER, FRUITS, guessing_game, hub_cache, stock

import whyfor
from whyfor.answers.plans.lexicon import ENCODER
from whyfor.answers.writing.support import SUPPORT_MODEL
from whyfor.data import named
from whyfor.data.named import COMVE_FILES
from whyfor.graph.exports.conceptnet import SUBSET_NAME
from whyfor.rationales.signals.settings import ENTAILMENT_MODEL, FLUENCY_MODEL
from whyfor.samples.demo import SAMPLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def write(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", newline="") as file:
        if not str(path).endswith(".csv"):
            file.writelines(json.dumps(row) + "\n" for row in rows)
        elif isinstance(rows[0], dict):
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        else:
            csv.writer(file).writerows(rows)


def in_publishers_layouts(rows, split):
    """As CommonsenseQA, CoS-E and e-SNLI have them. Each split has questions of its own."""
    asked, reasons, pairs_of_sentences = [], [], []
    for row in rows:
        choices = [
            {"label": k, "text": text} for k, text in zip("ABC", row["choices"], strict=True)
        ]
        key, id = "ABC"[row["choices"].index(row["answer"])], f"{split}-{row['id']}"
        question = {"stem": f"{row['question']} {split}", "choices": choices}
        asked.append({"id": id, "answerKey": key, "question": question})
        reasons.append({"id": id, "explanation": {"open-ended": row["tells"], "selected": ""}})
        label = ("entailment", "neutral", "contradiction")["ABC".index(key)]
        sentences = {"premise": question["stem"], "hypothesis": row["noise"]}
        pairs_of_sentences.append(sentences | {"label": label, "explanation_1": row["tells"]})
    return asked, reasons, pairs_of_sentences


def write_named_sets(folder, rows, pairs):
    sets, explained = folder / "rationales", []
    (sets / "ecqa/author_split").mkdir(parents=True)
    for word, ecqa_words, esnli_words in (
        ("train", ["train"], ["train"]),
        ("dev", ["val", "test"], ["valid", "test"]),
    ):
        asked, reasons, pairs_of_sentences = in_publishers_layouts(rows, word)
        write(sets / f"ecqa/cqa/{word}_rand_split.jsonl", asked)
        for version in ("v1.0", "v1.11"):
            write(sets / f"cose_{version}/{word}_rand_split.jsonl", asked)
            write(sets / f"cose_{version}/cose_{word}_{version}_processed.jsonl", reasons)
        explained += [r | {"explanation": r["explanation"]["open-ended"]} for r in reasons]
        for ecqa, esnli in zip(ecqa_words, esnli_words, strict=True):
            ids = "\n".join(row["id"] for row in asked)
            (sets / f"ecqa/author_split/{ecqa}_ids.txt").write_text(ids)
            write(sets / f"esnli/esnli_{esnli}.json", pairs_of_sentences)
    write(sets / "ecqa/ecqa.jsonl", [r | {"positives": [], "negatives": []} for r in explained])
    for part, sentences, answers, why in COMVE_FILES.values():
        where = sets / "comve" / part
        both = [
            {"id": r["id"], "sent0": f"{r['question']} {part}", "sent1": r["noise"]} for r in rows
        ]
        write(where / f"subtask{sentences}.csv", both)
        write(where / f"subtask{answers}.csv", [(r["id"], n % 2) for n, r in enumerate(rows)])
        write(where / f"subtask{why}.csv", [(r["id"], *[r["tells"]] * 3) for r in rows])
    for word, some in (("train", pairs[4:]), ("validation", pairs[:2]), ("test", pairs[2:4])):
        write(folder / named.SETS["eli5"].folder / f"{word}.jsonl", some)
    (folder / "graph").mkdir()
    shutil.copy(SAMPLES / "synthetic_graph.csv", folder / "graph" / SUBSET_NAME)


def download_models(tiny, hub):
    deep = shutil.copytree(tiny("roberta"), hub.with_name("deep"))
    config = transformers.AutoConfig.from_pretrained(deep, num_hidden_layers=18)
    transformers.AutoModel.from_config(config).save_pretrained(deep)
    families = {"google-t5/t5-small": "t5", "google-t5/t5-base": "t5", "facebook/bart-base": "bart"}
    families |= {"facebook/bart-large-cnn": "bart", "openai-community/gpt2": "gpt2"}
    families |= {"HuggingFaceTB/SmolLM2-135M": "chat", ENCODER: "roberta", FLUENCY_MODEL: "gpt2"}
    families |= {"HuggingFaceTB/SmolLM2-360M-Instruct": "chat", SUPPORT_MODEL: "nli"}
    families["google/flan-t5-base"] = "flan"
    families[ENTAILMENT_MODEL] = "nli"
    models = {name: tiny(family) for name, family in families.items()}
    hub_cache(hub, models | {"microsoft/deberta-large-mnli": deep})


def write_files(folder):
    """The files and models that the examples speak of. Gives the pairs."""
    rows = guessing_game(20)
    columns = dict.fromkeys(("rationale", "a", "vendor_a", "human"), "tells")
    columns |= dict.fromkeys(("b", "vendor_b"), "noise")
    table = [
        {"question": r["question"], "choices": "|".join(r["choices"]), "answer": r["answer"]}
        | {name: r[kind] for name, kind in columns.items()}
        for r in rows
    ]
    for name in ("data.csv", "questions.csv"):
        write(name, table)
    labelled = [
        {"text": r["question"], "label": "xy"[n % 2], "rationale": "not " * (n % 3) + r["noise"]}
        for n, r in enumerate(rows)
    ]
    write("mine.csv", labelled)
    write("rated.csv", [row | {"choices": "|".join(row["choices"])} for row in rated_rows(48)])
    chains = [
        {"question": r["question"], "answer": n, "reasoning": f"{r['noise']} is {n}. #### {n}"}
        for n, r in enumerate(guessing_game(30), 40)
    ]
    write("chains.jsonl", chains)
    pairs = [{"question": f"{r['question']} kettle", "answer": "for boiling water"} for r in rows]
    write("pairs.csv", pairs)
    write_named_sets(folder / "sets", rows, pairs)
    for name in ("triples.csv", "my-facts.csv"):
        shutil.copy(SAMPLES / "synthetic_graph.csv", name)
    for name in ("graph", "conceptnet-graph"):
        colours = [(fruit, "HasProperty", word) for fruit in FRUITS for word in FILLER[:6]]
        whyfor.graph.build("triples.csv", colours, out=name)
    whyfor.train("eli5", graph="conceptnet-graph", out="eli5-model")
    whyfor.train("eli5", walk=False, out="eli5-plain")
    return pairs


@pytest.fixture(scope="module")
def desk(tiny, tmp_path_factory):
    """Offline, with the models downloaded. Gives the `files`, and the `pairs` in them."""
    hub, files = tmp_path_factory.mktemp("docs") / "hub", tmp_path_factory.mktemp("files")
    download_models(tiny, hub)
    with pytest.MonkeyPatch.context() as offline:
        for name, value in {"HF_HUB_OFFLINE": True, "HF_HUB_CACHE": str(hub)}.items():
            offline.setattr(f"huggingface_hub.constants.{name}", value)
            offline.setenv(name, str(value))
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(files)
            patch.setenv("WHYFOR_HOME", str(files / "home"))
            patch.setenv("WHYFOR_DATA_DIR", str(files / "sets"))
            pairs = write_files(files)
        yield SimpleNamespace(files=files, pairs=pairs)


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=name_of)
def test_the_examples_run(page, desk, cli, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHYFOR_DATA_DIR", str(desk.files / "sets"))
    shutil.copytree(SAMPLES, "src/whyfor/samples")
    if page.parent.name == "tutorials":  # whose reader has a clone, and no other file
        names = {}
    else:
        shutil.copytree(desk.files, tmp_path, dirs_exist_ok=True)
        model, tokenizer = stock(tiny("t5"))
        names = {"whyfor": whyfor, "model": model, "tokenizer": tokenizer}
        names |= {f"{key}s": [pair[key] for pair in desk.pairs] for key in ("question", "answer")}
    Reader(cli, names).follow(page)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
