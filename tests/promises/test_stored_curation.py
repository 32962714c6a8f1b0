"""An audit and a selection with answer counts and matches, and an audit's cached facts."""

from pathlib import Path

import whyfor
from whyfor.auditing.facts import packed, unpacked
from whyfor.auditing.inspection import inspect
from whyfor.auditing.scan import _VERSION
from whyfor.auditing.settings import CurationOptions

STORED = Path(__file__).parent / "stored" / "2-curation"


def test_the_results_open():
    audit, selection = (whyfor.load(STORED / f"{name}.json") for name in ("audit", "select"))
    reasons = {"wrong_conclusion": 1, "copy": 1, "broken": 1}
    assert audit.select.reasons == selection.reasons == reasons
    assert [row.match for row in selection.per_row] == [None, None, "q8-terse", None]
    assert all("2 right, 1 wrong, 1 unchecked" in each._page() for each in (audit, selection))


def test_cached_facts_are_todays_unless_their_version_was_raised():
    """Facts of two kinds would silently miss the copies between their shards."""
    stored, columns = unpacked((STORED / "facts.jsonl").read_bytes())
    fresh = inspect(STORED / "chains.jsonl", CurationOptions()).rows
    assert _VERSION > 1 or packed(stored[:3], columns) == packed(fresh[:3], columns)
