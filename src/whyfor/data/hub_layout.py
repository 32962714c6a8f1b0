"""Which files of a hub data set make each split. `datasets` decides, as it does on the hub.

It is shown a folder of empty files with the set's names, so that it makes no request.
"""

import os
import posixpath
import re
from collections import Counter
from glob import has_magic
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from datasets.data_files import get_data_patterns, resolve_pattern, sanitize_patterns
from datasets.load import infer_module_for_data_files_list
from datasets.utils.metadata import MetadataConfigs

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.split_names import (
    SPLITS,
    UNSPLIT,
    files_by_split,
    is_data_file,
    is_unreadable_table,
    split_named,
    split_of_file,
)

Files = dict[str, list[str]]

#: fsspec takes `://` and `::` for addresses.
_ADDRESS = re.compile(r":[:/]")


def config_files(repo: str, wanted: str, declared: list[dict[str, Any]], names: list[str]) -> Files:
    """The files of the config `wanted`, or of the default one, under our names for splits.

    `wanted` may go on to name one split, as `default:cot` does.
    """
    wanted, _, split = wanted.partition(":")
    tables = [n for n in names if (is_data_file(n) or is_unreadable_table(n)) and _is_inside(n)]
    if not any(map(is_data_file, tables)):
        raise InputError(
            f"{repo} has no data files that whyfor reads, and whyfor runs no loading script. "
            "Save its rows as CSV, JSON Lines or Parquet, and give that file."
        )
    configs = {str(each.get("config_name", "default")): each for each in declared}
    # With no card, a folder serves as a config.
    all_configs = configs or {"default": {}} | {f: {"data_dir": f} for f in _folders(tables)}
    try:
        chosen = wanted or MetadataConfigs(all_configs).get_default_config_name()
    except ValueError:  # several claim to be the default
        chosen = None
    if chosen not in all_configs:
        raise _name_a_config(repo, list(all_configs))
    found = _resolved(repo, all_configs[chosen], tables)
    if not (configs or wanted) and any(len(_folders(files)) > 1 for files in found.values()):
        raise _name_a_config(repo, list(all_configs))
    if split and not found.get(split):
        raise _name_a_split(repo, chosen, found)
    if not (splits := {UNSPLIT: found[split]} if split else _under_our_names(repo, found)):
        raise _name_a_split(repo, chosen, found)
    if unreadable := [f for files in splits.values() for f in files if not is_data_file(f)]:
        raise InputError(
            f"{repo} keeps rows in a format that whyfor does not read: {quoted(unreadable, 3)}. "
            "Save them as CSV, JSON Lines or Parquet, and give those files."
        )
    return splits


def _name_a_config(repo: str, configs: list[str]) -> InputError:
    return InputError(f"{repo} has these configs: {quoted(configs)}. Name one as {repo}:CONFIG.")


def _name_a_split(repo: str, config: str, found: Files) -> InputError:
    return InputError(
        f"{repo} has these splits: {quoted(filter(found.get, found))}. Name one as "
        f"{repo}:{config}:SPLIT."
    )


def _folders(files: list[str]) -> list[str]:
    tops = {name.partition("/")[0] for name in files if "/" in name}
    return sorted(top for top in tops if not split_named(top))


def _is_inside(path: str) -> bool:
    place = Path(os.path.normpath(path))
    return not (place.anchor or ".." in place.parts or _ADDRESS.search(path))


def _names_splits(stated: Any) -> bool:
    return isinstance(stated, dict) or any(isinstance(each, dict) for each in stated)


def _resolved(repo: str, config: dict[str, Any], tables: list[str]) -> Files:
    """The config's files, under the set's own names for its splits."""
    folder, stated = str(config.get("data_dir") or "."), config.get("data_files")
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        for name in tables:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()

        def inside(pattern: str) -> str:
            if not _is_inside(path := posixpath.join(folder, pattern)):
                raise InputError(f"The card of {repo} names files outside the set: {path!r}.")
            return posixpath.normpath(path)

        def matching(pattern: str) -> list[str]:
            try:
                paths = resolve_pattern((root / inside(pattern)).as_posix(), root.as_posix())
            except FileNotFoundError:
                if has_magic(pattern):
                    return []
                raise InputError(
                    f"The card of {repo} names {inside(pattern)!r}, which is missing or is no "
                    "CSV, JSON or Parquet file."
                ) from None
            return [Path(path).relative_to(root).as_posix() for path in paths]

        try:
            base = (root / inside(".")).as_posix()
            patterns = sanitize_patterns(stated) if stated else get_data_patterns(base)
        except FileNotFoundError:
            raise InputError(f"{repo} has no data files in {folder!r}.") from None
        except ValueError as error:
            raise InputError(f"The splits of {repo} cannot be told. {error}") from error
        found = {
            str(split): list({file: None for pattern in each for file in matching(pattern)})
            for split, each in patterns.items()
        }
        if stated:
            return found if _names_splits(stated) else _by_file_names(found["train"], "train")
        return _as_named(found, matching("**"))


def _as_named(guessed: Files, present: list[str]) -> Files:
    """Put right the guesses of `datasets` that the files' own names belie."""
    taken = Counter(file for files in guessed.values() for file in files)
    if len(guessed) == 1:  # all of `eval/`, or all that it could not place
        found = _by_file_names(_of_one_format(list(taken)), None)
    else:  # it puts my_eval_train.csv in two splits
        found = {
            split: _of_one_format([f for f in files if taken[f] == 1 or split_of_file(f) == split])
            for split, files in guessed.items()
        }
    # It misses Test.csv beside train.csv, and train.csv beside test/.
    folders = set(_folders(list(taken)))
    missed = [f for f in present if f not in taken and folders.issuperset(_folders([f]))]
    lacking = set(SPLITS).difference(map(split_of_file, found))
    for split in lacking.intersection(map(split_of_file, missed)):
        found[split] = _of_one_format([file for file in missed if split_of_file(file) == split])
    return {split: files for split, files in found.items() if files}


def _of_one_format(files: list[str]) -> list[str]:
    """The files in the commonest format. The others repeat the rows, or are notes."""
    readable = list(filter(is_data_file, files)) or files
    usual, _ = infer_module_for_data_files_list(readable)
    kept = [file for file in readable if infer_module_for_data_files_list([file])[0] == usual]
    if left := sorted(set(files) - set(kept)):
        log.info("Not read, since the split is in another format: %s.", quoted(left, 5))
    return kept


def _under_our_names(repo: str, found: Files) -> Files:
    """The files as train, validation and test, or none if the user must choose a split."""
    if "latest" in found and not any(map(split_of_file, found)):  # lm-evaluation-harness's runs
        found = {"latest": found["latest"]}
    # A split's own name beats another spelling: MMLU has `dev` beside `validation`.
    own = {split_named(name): name for name in reversed(found) if split_named(name)}
    own |= {name: name for name in found if name in (*SPLITS, UNSPLIT)}
    if own.keys() > {UNSPLIT}:
        del own[UNSPLIT]
    if not own:  # such as train_sft and test_sft
        hints = {name: split_of_file(name) or UNSPLIT for name in found}
        is_clear = max(Counter(hints.values()).values()) == 1 and UNSPLIT not in hints.values()
        if not (is_clear or len(found) == 1):
            try:  # such as train_r1 and train_r2
                return files_by_split({file for files in found.values() for file in files}, repo)
            except InputError:
                return {}
        own = {hint: name for name, hint in hints.items()}
    if left := [name for name in found if name not in own.values()]:
        log.warning("Splits of %s that are left out: %s.", repo, quoted(left))
    if empty := [name for name in own.values() if not found[name]]:
        message = f"No CSV, JSON or Parquet file of {repo} is in its split {quoted(empty)}."
        if len(empty) == len(own):
            raise InputError(message)
        log.warning(message)
    return {s: found[own[s]] for s in (*SPLITS, UNSPLIT) if s in own and found[own[s]]}


def _by_file_names(files: list[str], others: str | None) -> Files:
    """Keep a file named for testing from training. `others` takes those that name no split."""
    named = {file: split_of_file(file) for file in files}
    splits = set(named.values())
    if not files or (None in splits and not splits > {None, "train"}):  # topics, perhaps
        return {"train" if "train" in splits else UNSPLIT: files}
    found = {s: [file for file in files if (named[file] or others) == s] for s in SPLITS}
    return {split: own for split, own in found.items() if own}
