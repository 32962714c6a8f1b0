"""A selection as two files of the user's own rows, and as a record."""

from collections import Counter
from pathlib import Path
from typing import Any

from whyfor.data.copies import Record, originals, suffix_of, write_rows
from whyfor.data.sources import Source, check_output
from whyfor.data.split_names import may_be_scored
from whyfor.selecting.rule import Graded

_SHOWN_CHARACTERS = 2000


def files_for(out: Path, *inputs: Any) -> tuple[Path, Path]:
    """Those of the kept rows and of the dropped ones."""
    at = out.name.lower().rindex(suffix_of(out))
    files = out, out.with_name(f"{out.name[:at]}.dropped{out.name[at:]}")
    for file in files:
        check_output(file, *inputs)
    return files


def is_for_testing(record: Record) -> bool:
    split = next((value for key, value in record.items() if key.lower() == "split"), "")
    return may_be_scored(str(split))


def hand_back(
    source: Source,
    graded: list[Graded],
    dropped: dict[int, str],
    files: tuple[Path, Path] | None,
) -> dict[str, Any]:
    scores = {each.row.position: round(each.score, 4) for each in graded}
    kept, gone, untouched = [], [], 0
    for position, record in enumerate(originals(source)):
        if position not in scores:
            if is_for_testing(record):
                untouched += 1
            else:
                dropped[position] = "no_answer"
        if position in dropped:
            why = {"whyfor_reason": dropped[position], "whyfor_score": scores.get(position, 0.0)}
            gone.append(record | why)
        else:
            kept.append(record)
    if files:
        columns = [name for _, table in source.tables for name in table.columns]
        write_rows(files[1], gone, [*columns, "whyfor_reason", "whyfor_score"])
        write_rows(files[0], kept, columns)
    judged = [each for each in graded if each.row.position not in dropped]
    return {
        "out": files and str(files[0]),
        "dropped_out": files and str(files[1]),
        "rows": {"kept": len(kept) - untouched, "dropped": len(gone), "untouched": untouched},
        "reasons": dict(Counter(dropped.values()).most_common()),
        "kept_with_faults": sum(bool(each.fault) for each in judged),
        "truncated_ids": [each.row.id for each in graded if each.signals and each.signals.cut],
        "per_row": [_row(each, dropped.get(each.row.position)) for each in graded],
    }


def _row(graded: Graded, reason: str | None) -> dict[str, Any]:
    row, signals = graded.row, graded.signals
    return {
        **{key: getattr(row, key) for key in ("id", "position", "question", "answer", "by")},
        "choices": list(row.choices),
        "rationale": row.rationale[-_SHOWN_CHARACTERS:],
        "kept": reason is None,
        "reason": reason,
        "score": graded.score,
        **{key: signals and getattr(signals, key) for key in ("fit", "help", "misleads")},
    }
