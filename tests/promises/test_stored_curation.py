"""An audit and a selection with answer counts and matches."""

from pathlib import Path

import whyfor

STORED = Path(__file__).parent / "stored" / "2-curation"


def test_the_results_open():
    audit, selection = (whyfor.load(STORED / f"{name}.json") for name in ("audit", "select"))
    reasons = {"wrong_conclusion": 1, "copy": 1, "broken": 1}
    assert audit.select.reasons == selection.reasons == reasons
    assert [row.match for row in selection.per_row] == [None, None, "q8-terse", None]
    assert all("2 right, 1 wrong, 1 unchecked" in each._page() for each in (audit, selection))
