"""Data sets and models from a mock of the hub."""

import json
import logging
import subprocess
import sys

import pytest

import whyfor
from whyfor.answers.lookup.expectation import known_pairs
from whyfor.core.errors import InputError
from whyfor.data import named
from whyfor.data.corpus import load_corpus, load_pairs
from whyfor.data.download import hub_files
from whyfor.data.hub_layout import config_files
from whyfor.models.backbones import Backbone
from whyfor.models.sources import has_unlearnt_template, locate


def publish(server, repo, files, card=None):
    siblings = [{"rfilename": name} for name in files]
    info = {"id": repo, "sha": "a" * 40, "siblings": siblings, "cardData": card}
    server.files[f"/api/datasets/{repo}"] = json.dumps(info).encode()
    for name, content in files.items():
        server.files[f"/datasets/{repo}/resolve/{'a' * 40}/{name}"] = content.encode()


@pytest.mark.parametrize("declared", [True, False])
def test_hub_configs(server, declared):
    files = {
        f"{config}/{split}-0.csv": f"question,A,B,answer,reason\n{config} {split},x,y,B,r\n"
        for config in ("easy", "hard")
        for split in ("train", "test")
    }
    configs = [
        {
            "config_name": config,
            "data_files": [{"split": s, "path": f"{config}/{s}-*"} for s in ("train", "test")],
        }
        for config in ("easy", "hard")
    ]
    publish(server, "lab/quiz", files | {"quiz.py": ""}, {"configs": configs} if declared else None)
    with pytest.raises(InputError, match="'easy', 'hard'"):
        load_corpus("lab/quiz")
    corpus = load_corpus("lab/quiz:hard")
    assert [row.question for row in corpus.rows] == ["hard train", "hard test"]
    assert not [path for path in server.asked if "easy" in path or path.endswith(".py")]
    server.down = True
    assert load_corpus("lab/quiz:hard") == corpus


def test_the_last_copy_serves_behind_a_login_page(server):
    publish(server, "lab/quiz", {"train.csv": "question,A,B,answer,reason\nwhy,x,y,B,r\n"})
    corpus = load_corpus("lab/quiz")
    for repo in ("quiz", "new"):
        server.files[f"/api/datasets/lab/{repo}"] = b"<html>Log in to this network</html>"
    assert load_corpus("lab/quiz") == corpus
    with pytest.raises(InputError, match="cannot be downloaded"):
        load_corpus("lab/new")


def test_datasets_is_imported_only_when_a_set_has_changed(server, monkeypatch, caplog):
    files = dict.fromkeys(MMLU.values(), "question,A,B,answer,reason\nwhy,x,y,B,r\n")
    publish(server, "lab/quiz", files, {"configs": card(MMLU)})
    first = hub_files("lab/quiz")
    caplog.clear()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "whyfor.data.hub_layout", None)
        assert hub_files("lab/quiz") == first
    assert "left out: 'dev'" in caplog.text and "last time" not in caplog.text
    publish(server, "lab/quiz", files, {"configs": card({"train": "dev.csv"})})
    assert list(hub_files("lab/quiz")) == ["train"]


def test_hub_refusals(server):
    publish(server, "lab/script", {"script.py": ""})
    with pytest.raises(InputError, match="no loading script"):
        load_corpus("lab/script")
    with pytest.raises(InputError, match="Check its spelling"):
        load_corpus("lab/absent")


def test_a_named_hub_set_is_downloaded_once(server):
    files = {"pair/train-0.jsonl": json.dumps({"question": "Why?", "answer": "So."})}
    publish(server, "sentence-transformers/eli5", files)
    assert load_pairs("eli5").rows[0].answer == "So."
    server.asked.clear()
    assert load_pairs("eli5").named == "eli5"
    assert not server.asked


def test_hub_splits_with_unusual_names_are_all_read(server):
    names = ("train_sft", "test_sft")
    files = {f"{name}-0.csv": f"question,A,B,answer,reason\n{name},x,y,B,r\n" for name in names}
    config = {"data_files": [{"split": name, "path": f"{name}-*"} for name in names]}
    publish(server, "lab/sft", files, {"configs": [config]})
    assert [row.question for row in load_corpus("lab/sft").rows] == list(names)


def test_one_of_several_topics_is_named_and_serves_offline(server, monkeypatch):
    files = {
        f"{name}.csv": f"question,A,B,answer,reason\n{name},x,y,B,r\n" for name in ("cot", "tir")
    }
    publish(server, "lab/sums", files, {"configs": card({name[:3]: name for name in files})})
    for name in ("lab/sums", "lab/sums:default:other"):
        with pytest.raises(InputError, match=r"'cot', 'tir'\. Name one as lab/sums:default:SPLIT"):
            load_corpus(name)
    assert [row.question for row in load_corpus("lab/sums:default:tir").rows] == ["tir"]
    server.asked.clear()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert [row.question for row in load_corpus("lab/sums:default:tir").rows] == ["tir"]
    assert not server.asked


def card(data_files=None, **more):
    if isinstance(data_files, dict):
        data_files = [{"split": split, "path": path} for split, path in data_files.items()]
    return [{"config_name": "default", "data_files": data_files, **more}]


MMLU = {split: f"{split}.csv" for split in ("test", "validation", "dev", "auxiliary_train")}
BOTH = {"train": "data/train.csv", "test": "data/test.csv"}
#: The card, the files that must not be read, and the right files by split.
LAYOUTS = {
    "dev beside validation": (
        card(MMLU),
        "dev.csv auxiliary_train.csv",
        {"validation": "validation.csv", "test": "test.csv"},
    ),
    "dev alone": (
        card({"train": "a.csv", "dev": "b.csv"}),
        "",
        {"train": "a.csv", "validation": "b.csv"},
    ),
    "a star stays in its folder": (
        card({"train": "data/*.csv", "test": "data/held/*.csv"}),
        "",
        {"train": "data/a.csv", "test": "data/held/b.csv"},
    ),
    "two stars do not": (card("data/**/*.csv"), "c.csv", {"all": "data/a.csv data/x/b.csv"}),
    "a second file": (card(["train.csv", "more.csv"]), "x.csv", {"train": "train.csv more.csv"}),
    "listed files that name splits": (card(list(BOTH.values())), "", BOTH),
    "a file matched twice": (card({"train": ["a.csv", "*.csv"]}), "", {"train": "a.csv b.csv"}),
    "a leading dot": (card({"train": "./train.csv"}), "", {"train": "train.csv"}),
    "data_dir": (card(data_dir="data/"), "old/train.csv", BOTH),
    "data_dir and files": (
        card({"train": "train.*", "test": "./test.csv"}, data_dir="./data"),
        "train.csv",
        BOTH,
    ),
    "unusual splits": (
        card({"train_sft": "a.csv", "test_sft": "b.csv"}),
        "",
        {"train": "a.csv", "test": "b.csv"},
    ),
    "one unusual split": (card({"corpus": ["a.csv", "b.csv"]}), "", {"all": "a.csv b.csv"}),
    "rounds": (
        card({name: f"{name}.csv" for name in ("train_r1", "train_r2", "test_r1")}),
        "",
        {"train": "train_r1.csv train_r2.csv", "test": "test_r1.csv"},
    ),
    "the harness's runs": (
        card({"2024_06": "**/run_06.csv", "2024_07": "**/run_07.csv", "latest": "**/run_07.csv"}),
        "m/run_06.csv",
        {"all": "m/run_07.csv"},
    ),
    "a stray config.json": ([], "config.json", {"all": "rows.json"}),
    "data beside meta": ([], "meta/labels.csv meta/info.json", BOTH),
    "folders as splits": ([], "", {"train": "train/a.csv train/b.csv", "test": "test/a.csv"}),
    "the same rows twice": ([], "train.csv", {"train": "train.parquet"}),
    "a workbook": ([], "README.md", {"all": "rows.xlsx"}),
    "capitals": ([], "", {"train": "Train.csv", "test": "Test.csv"}),
    "capitals and a stray": ([], "sample.csv", {"train": "Train.csv", "test": "Test.csv"}),
    "one capital": ([], "", {"train": "train.csv", "test": "Test.csv"}),
    "a file beside a folder": ([], "", {"train": "train.csv", "test": "test/a.csv"}),
    "a test file of another folder": ([], "old/Test.csv", {"train": "data/train.csv"}),
    "eval in every name": ([], "", {"train": "my_eval_train.csv", "test": "my_eval_test.csv"}),
    "a folder called eval": ([], "", {"train": "eval/train.csv", "test": "eval/test.csv"}),
    "topics": ([], "", {"all": "Law.csv Software_Testing.csv"}),
    "a listed test file among others": (
        card(["train.csv", "more.csv", "test.csv"]),
        "",
        {"train": "train.csv more.csv", "test": "test.csv"},
    ),
    "a colon": ([], "", {"train": "train-10:30.csv train-1130.csv"}),
    "a colon in the card": (card({"test": "arc:easy.csv"}), "", {"test": "arc:easy.csv"}),
}


@pytest.mark.parametrize("wanted", ["", "default"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_split_has_its_own_files(layout, wanted):
    declared, unread, splits = LAYOUTS[layout]
    names = sorted(" ".join([unread, *splits.values()]).split())
    found = config_files("lab/quiz", wanted, declared, names)
    assert found == {split: files.split() for split, files in splits.items()}


def test_a_split_that_is_left_out_is_named(caplog):
    config_files("lab/quiz", "", card(MMLU), list(MMLU.values()))
    assert "left out: 'dev', 'auxiliary_train'" in caplog.text


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (card(["a.csv", "gone.csv"]), "names 'gone.csv', which is missing"),
        (card("*.parquet"), "No CSV, JSON or Parquet file"),
        (card("a.*"), "does not read: 'a.jsonl.zst'"),
        (card(data_dir="gone"), "no data files in 'gone'"),
        (card("../*.csv"), "outside the set"),
        (card("/rows/*.csv"), "outside the set"),
        (card("memory://a.csv"), "outside the set"),
        (card(data_dir=".."), "outside the set"),
        (card([{"path": "a.csv"}]), "cannot be told"),
        ([*card("a.csv"), {"config_name": "b", "default": True}], "'default', 'b'"),
    ],
)
def test_a_card_that_cannot_be_followed_is_refused(declared, message):
    with pytest.raises(InputError, match=message):
        config_files("lab/quiz", "", declared, ["a.csv", "a.jsonl.zst"])


def test_datasets_is_not_imported_for_a_local_file(rows_file):
    program = "import sys, whyfor; whyfor.convert(sys.argv[1]); sys.exit('datasets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, rows_file]).returncode == 0


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "models"))
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
    return server


@pytest.mark.parametrize("load", [locate, load_corpus])
@pytest.mark.parametrize(
    ("refusal", "has_token", "message"),
    [
        ((401, "GatedRepo"), False, "gated, and you are not logged in.*hf auth login"),
        ((403, "GatedRepo"), True, "not been granted access. Ask for it at https://.*/lab/own"),
        ((401, ""), False, "no public .* spelling, or for a private one, run `hf auth login`"),
        ((404, "RepoNotFound"), True, "that your account can see. Check its spelling.$"),
        ((401, ""), True, "does not accept your token"),
        ((403, ""), True, "your token's permissions"),
        ((503, ""), False, "HTTP 503.*later"),
        (None, False, "no connection"),
    ],
)
def test_the_hubs_refusals_are_told_apart(load, refusal, has_token, message, hub, monkeypatch):
    hub.refusal, hub.down = refusal, not refusal
    if has_token:
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    with pytest.raises(InputError, match=message):
        load("lab/own")
    assert hub.asked


def test_a_gated_sets_files_are_refused_though_its_card_is_open(hub):
    publish(hub, "lab/own", {"train.csv": ""})
    hub.files, hub.refusal = dict([next(iter(hub.files.items()))]), (401, "GatedRepo")
    with pytest.raises(InputError, match=r"terms at https://huggingface\.co/datasets/lab/own,"):
        load_corpus("lab/own:default")


def test_a_gated_models_weights_are_refused_though_its_config_is_open(hub, tiny):
    for revision in ("main", "a" * 40):
        config = (tiny("t5") / "config.json").read_bytes()
        hub.files[f"/lab/own/resolve/{revision}/config.json"] = config
    hub.refusal = (401, "GatedRepo")
    with pytest.raises(InputError, match="gated, and you are not logged in"):
        Backbone.load(locate("lab/own"))


def test_a_repository_that_is_no_model(hub):
    hub.refusal = (404, "EntryNotFound")
    with pytest.raises(InputError, match=r"on the hub, but has no config\.json"):
        locate("lab/own")


def test_eli5_is_drawn_to_the_papers_sizes(server, tiny, tmp_path, monkeypatch, caplog):
    assert named.SETS["eli5"].usual_rows == {"train": 5000, "test": 1000}
    monkeypatch.setitem(named.SETS["eli5"].usual_rows, "train", 6)
    monkeypatch.setitem(named.SETS["eli5"].usual_rows, "test", 3)
    rows = "".join(f"why {n},so {n}\n" for n in range(40))
    publish(server, "sentence-transformers/eli5", {"pair/train.csv": f"question,answer\n{rows}"})

    def trained(data, **options):
        options |= {"model": tiny("t5"), "walk": False, "out": tmp_path / "model"}
        return whyfor.train(data, **options).rows["train"]

    def tested(**options):
        return whyfor.evaluate(tmp_path / "model", "eli5", max_tokens=1, **options).rows["eval"]

    with caplog.at_level(logging.INFO, "whyfor"):
        assert (trained("eli5"), tested(), tested(eval_rows=7)) == (6, 3, 7)
    assert "6 of eli5's 32 train rows" in caplog.text and "3 of eli5's 8 test rows" in caplog.text
    assert trained("eli5", train_rows=20) == 20
    assert trained("sentence-transformers/eli5:pair") == 32
    assert len(known_pairs(load_pairs("eli5"))) == 6


def test_a_base_model_is_known_before_its_weights_are_downloaded(hub):
    tokenizer = {"chat_template": "<|im_end|>", "eos_token": "<|endoftext|>"}
    files = {
        "config.json": {"model_type": "qwen2", "architectures": ["Qwen2ForCausalLM"]},
        "generation_config.json": {"eos_token_id": 7},
        "tokenizer_config.json": tokenizer,
        "tokenizer.json": {"added_tokens": [{"id": 9, "content": "<|im_end|>"}]},
    }
    for name, content in files.items():
        revision = "main" if name == "config.json" else "a" * 40
        hub.files[f"/lab/base/resolve/{revision}/{name}"] = json.dumps(content).encode()
    hub.refusal = (404, "EntryNotFound")
    assert has_unlearnt_template(source := locate("lab/base", families=None))
    hub.asked.clear()
    assert has_unlearnt_template(source) and not hub.asked
