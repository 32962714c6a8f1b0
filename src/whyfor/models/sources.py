"""Find a model by name or folder, and pin its version, without loading it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from whyfor.core.cache import checksum, fingerprint
from whyfor.core.errors import InputError
from whyfor.core.extras import why_no_model
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.models.families import DECODER_ONLY, ENCODER_DECODERS, FAMILIES

#: For BERTScore. They are never fine-tuned, and so are no family.
_ENCODERS = {
    **{f"roberta-{size}": f"FacebookAI/roberta-{size}" for size in ("base", "large")},
    "deberta-large-mnli": "microsoft/deberta-large-mnli",
}
_SHORT_NAMES = _ENCODERS | {k: v for f in FAMILIES.values() for k, v in f.short_names.items()}
_OLD_RELEASES = set(_ENCODERS.values()).union(
    *(family.short_names.values() for family in FAMILIES.values() if family.predates_safetensors)
)
BACKBONES = tuple(ENCODER_DECODERS)
DECODER = DECODER_ONLY.name
SCORERS = (*BACKBONES, DECODER)
#: Relative positions, as in T5, set no limit, but attention's memory grows with the square.
_UNSTATED_WINDOW = 4096
_MODEL_FILES = {".jinja", ".json", ".safetensors", ".model", ".txt"}


@dataclass(frozen=True)
class ModelSource:
    name: str
    location: str
    family: str
    #: The hub's commit; a folder has none.
    commit: str | None = None

    @classmethod
    def in_folder(cls, folder: Path) -> "ModelSource":
        if not (folder / "config.json").is_file() or not any(folder.glob("*.safetensors")):
            raise InputError(
                f"{folder} is no model folder: it needs config.json and weights in .safetensors. "
                "Pickled weights (.bin) are never opened; save them again with save_pretrained."
            )
        if not has_tokenizer(folder):
            raise InputError(f"{folder} has no tokenizer. Add it with tokenizer.save_pretrained.")
        folder = folder.resolve()
        return cls(folder.name, str(folder), _family(folder / "config.json", str(folder)))

    @property
    def safetensors_only(self) -> bool:
        """Some of the original releases are published only in PyTorch's own format."""
        return self.location not in _OLD_RELEASES

    @property
    def is_flan(self) -> bool:
        """Only its name tells Flan-T5 from the T5 that it was tuned from."""
        return self.family == "t5" and "flan" in self.short_name.lower()

    @property
    def learning_rate(self) -> float:
        """Of the fast presets."""
        return FAMILIES[self.family].learning_rate

    def revision(self) -> str:
        """What tells this model from any other: its commit, or a hash of its files."""
        if self.commit:
            return self.commit
        files = sorted(Path(self.location).iterdir())
        return fingerprint({f.name: checksum(f) for f in files if f.suffix in _MODEL_FILES})

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]

    def file(self, name: str) -> Path:
        return Path(self.location, name) if self.commit is None else hub_file(self.name, name)

    def optional_file(self, name: str) -> Path | None:
        """`None` if the model has none. A model that is downloaded is taken to be whole."""
        path = self.folder / name
        if self.commit and not (path.is_file() or self.is_downloaded()):
            _ask_once(self, path)
        return path if path.is_file() else None

    def stated(self, name: str) -> dict[str, Any]:
        """What an optional JSON file holds."""
        try:
            return json.loads(file.read_bytes()) if (file := self.optional_file(name)) else {}
        except ValueError as error:
            raise InputError(f"The {name} of {self.name} is damaged: {error}") from error

    @property
    def folder(self) -> Path:
        """Where its files are. Of a hub model, only those that were downloaded."""
        return self.file("config.json").parent

    def is_downloaded(self) -> bool:
        folder, index = self.folder, self.folder / "model.safetensors.index.json"
        if index.is_file():
            shards = json.loads(index.read_bytes())["weight_map"].values()
            return has_tokenizer(folder) and all((folder / shard).is_file() for shard in shards)
        weights = ["model.safetensors", *["pytorch_model.bin"] * (not self.safetensors_only)]
        return has_tokenizer(folder) and any((folder / name).is_file() for name in weights)

    def weight_bytes(self) -> int:
        kinds = (list(self.folder.glob(f"*.{kind}")) for kind in ("safetensors", "bin"))
        return sum(file.stat().st_size for file in next(filter(None, kinds), []))

    def config(self) -> dict[str, Any]:
        return json.loads(self.file("config.json").read_bytes())

    def encoder_blocks(self) -> int:
        config = self.config()
        return config.get("encoder_layers") or config["num_layers"]

    def signature(self) -> str:
        return f"model:{self.short_name}@{self.revision()[:7]}"


def locate(
    model: str | os.PathLike[str], flag: str = "--model", families: Sequence[str] | None = BACKBONES
) -> ModelSource:
    """A model that is already downloaded is found without the network."""
    if (folder := expanded(model)).is_dir():
        source = ModelSource.in_folder(folder)
    else:
        name = _SHORT_NAMES.get(str(model).lower(), str(model))
        config = hub_file(name, "config.json", flag)
        source = ModelSource(name, name, _family(config, name), commit=config.parent.name)
    if families:
        check_family(source.family, source.name, flag, families)
    return source


def class_number(source: ModelSource, stem: str) -> int | None:
    """Of a classifier: the class whose name begins so, if it has one."""
    classes = source.config().get("id2label", {}).items()
    return next((int(number) for number, name in classes if name.lower().startswith(stem)), None)


def entailed_class(source: ModelSource, flag: str) -> int:
    if (number := class_number(source, "entail")) is None:
        raise InputError(
            f"{source.name} has no class 'entailment'. Give {flag} a model for natural language "
            "inference, such as cross-encoder/nli-deberta-v3-xsmall."
        )
    return number


def has_tokenizer(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("tokenizer.json", "vocab.json", "vocab.txt"))


def window_of(config: dict[str, Any]) -> int:
    """The most tokens that a model reads."""
    config = config.get("text_config") or config
    stated = config.get("max_position_embeddings") or config.get("n_positions")
    family = FAMILIES.get(config.get("model_type", ""), DECODER_ONLY)
    return stated if stated and family.has_window else _UNSTATED_WINDOW


def hub_file(name: str, filename: str, flag: str = "--model", revision: str | None = None) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's layout is documented. The client's own look-up first imports its HTTP library.
    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    with suppress(OSError, ValueError):
        commit = revision or (repository / "refs" / "main").read_text()
        if (cached := repository / "snapshots" / commit / filename).is_file():
            return cached
    try:
        return Path(hub.hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # which HTTP library raises depends on the hub client's version
        raise InputError(
            f"Cannot find the model {name!r}, which {flag} chooses: it is no folder here, and not "
            f"downloaded. {why_no_model(error, name) or error}"
        ) from error


@cache
def _ask_once(source: ModelSource, path: Path) -> None:
    with suppress(InputError):  # if the hub is at fault, loading the model says so
        hub_file(source.name, path.name, revision=source.commit)


def warn_of_unknown_tokens(count: int, what: str) -> None:
    if count:
        log.warning(
            f"{count:,} of the {what} {'holds' if count == 1 else 'hold'} characters that the "
            "model has no token for, such as braces or Chinese for T5. BART reads any text "
            "(--model bart-base)."
        )


def check_family(
    family: object, name: str, flag: str = "--model", families: Sequence[str] = BACKBONES
) -> None:
    if family not in families:
        wanted = " or ".join(FAMILIES[each].title for each in families)
        raise InputError(f"{name} is a {family} model. Give {flag} {wanted}.")


def _family(config: Path, name: str) -> str:
    try:
        stated = json.loads(config.read_bytes())
        family, kinds = stated["model_type"], map(str, stated.get("architectures") or ())
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The config.json of {name} names no model_type.") from error
    endings = ["ForCausalLM", "LMHeadModel"]
    # A decoder that can also see, such as Gemma 3, is named like an encoder-decoder.
    text = stated.get("text_config")
    if isinstance(text, dict) and not any(
        each.get("is_encoder_decoder") for each in (stated, text)
    ):
        endings.append("ForConditionalGeneration")
    return DECODER if any(kind.endswith(tuple(endings)) for kind in kinds) else str(family)


_END_OF_TURN = "<|im_end|>"


def has_unlearnt_template(source: ModelSource) -> bool:
    """Whether its template ends a turn with a token that none of its files says ends a text.

    Only ChatML is judged so. Gemma 2's chat models learnt an end of turn that they do not list.
    """
    tokenizer = source.stated("tokenizer_config.json")
    if _END_OF_TURN in str(tokenizer.get("eos_token")):
        return False
    file = source.optional_file("chat_template.jinja")
    template = file.read_text("utf-8") if file else str(tokenizer.get("chat_template"))
    if _END_OF_TURN not in template:
        return False
    added = [
        token | {"id": int(number)}
        for number, token in tokenizer.get("added_tokens_decoder", {}).items()
    ] or source.stated("tokenizer.json").get("added_tokens", ())  # megabytes, so only if need be
    turn_ends = {token["id"] for token in added if token["content"] == _END_OF_TURN}
    config = source.config()
    stating = (source.stated("generation_config.json"), config, config.get("text_config") or {})
    ends = [each.get("eos_token_id") for each in stating]
    listed = {token for end in ends for token in (end if isinstance(end, list) else [end])}
    return bool(turn_ends) and not turn_ends & listed
