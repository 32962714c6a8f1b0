"""Review."""

import re
from pathlib import PurePath
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from whyfor.core import jobs
from whyfor.core.errors import InputError
from whyfor.data.split_names import is_data_file
from whyfor.web import limits, review_decisions, review_export, reviews
from whyfor.web.pages import Json, download, existing, page
from whyfor.web.review_import import meaning_of, open_review
from whyfor.web.review_ranking import rank_the_rest
from whyfor.web.routes.runs import run_named, runs

pages, api = APIRouter(), APIRouter(tags=["review"])

Format = Literal["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
_MOST_RANKS = 2**40
Rank = Annotated[int, Path(ge=0, le=_MOST_RANKS)]
_KEYS = (
    "id run kind name opened rationale_column corrections rows scored findings proposed by ranking"
)


class Opening(BaseModel, extra="forbid"):
    run: str
    rationale: str | None = None


class RewriteRequest(BaseModel, extra="forbid"):
    """A rationale's new `text`, or the text of each of the row's `parts`."""

    text: str | None = Field(None, max_length=limits.RATIONALE_CHARACTERS)
    parts: list[Annotated[str, Field(max_length=limits.RATIONALE_CHARACTERS)]] | None = None

    def given(self) -> review_decisions.Typed | None:
        typed = self.parts or self.text or ""
        return typed if "".join(typed).strip() else None


class DecisionRequest(RewriteRequest):
    action: Literal["keep", "drop", "rewrite"]


class BatchDecision(BaseModel, extra="forbid"):
    action: Literal["keep", "drop", "accept"]
    finding: str = ""


def _review(id: str) -> reviews.Review:
    return existing(reviews.find(id), "review")


def _shown(review: reviews.Review) -> Json:
    about = {key: review[key] for key in _KEYS.split()}
    about["format"] = own if (own := _name_parts(review)[1]) in get_args(Format) else "jsonl"
    return about | reviews.progress(review) | {"latest": review_decisions.latest(review)}


@api.get("/reviews")
def all_reviews() -> list[Json]:
    """The reviews that were opened, the newest first."""
    return list(map(_shown, reviews.reviews()))


@api.post("/reviews", status_code=201)
def open_(opening: Opening) -> Json:
    """Open a run's review, or find it again. A comparison has one for each `rationale` column."""
    return review(open_review(run_named(opening.run), opening.rationale))


@api.get("/reviews/{id}")
def review(id: str) -> Json:
    """A review's filters, its `counts` of decisions, the `latest` one, and how many `drafts`.

    `proposed` counts the audit's drops by reason, and `going` the dropped file's rows.
    `guarded` is how many cells would get a `'` in CSV and TSV.
    """
    found = _review(id)
    return _shown(found) | {"guarded": review_export.guarded(found)}


@api.delete("/reviews/{id}", status_code=204)
def delete(id: str) -> None:
    """Delete a review for good. Decisions that another review shares stay."""
    reviews.delete(_review(id))


@api.get("/reviews/{id}/rows")
def rows(
    id: str,
    finding: str = "",
    by: str = "",
    undecided: bool = False,
    drafted: bool = False,
    ranked: bool = False,
    after: Annotated[int, Query(ge=0, le=_MOST_RANKS)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.ROWS_A_PAGE)] = 25,
) -> Json:
    """A page of `rows`, the worst first. `next` and `previous` are other pages' `after`.

    With `ranked`, they are those of the latest ranking, the likeliest drop first.
    """
    wanted = reviews.Filter(finding, by, undecided, drafted, ranked)
    return reviews.rows(_review(id), wanted, after, limit)


@api.post("/reviews/{id}/ranking")
def rank(id: str) -> Json:
    """Learn from the keeps and drops, and order the undecided rows. Gives the review.

    It shows among the jobs meanwhile, and can be cancelled there.
    """
    found = _review(id)
    with jobs.announced("ranking", found.name):
        rank_the_rest(found)
    return review(id)


@api.put("/reviews/{id}/rows/{rank}")
def decide(id: str, rank: Rank, decision: DecisionRequest) -> Json:
    """Keep, drop or rewrite a row. Gives the `row`, and the row as it `was`."""
    found, typed = _review(id), decision.given()
    if (decision.action == "rewrite") != bool(typed):
        raise InputError("A rewrite needs some text, and no other decision takes any.")
    change = existing(review_decisions.decide(found, rank, decision.action, typed), "row")
    return change._asdict() | reviews.progress(found)


@api.post("/reviews/{id}/decisions")
def decide_all(id: str, wanted: BatchDecision) -> Json:
    """Keep or drop all rows of a `finding`, or accept the audit's drops, as one `decision`.

    Rows that were decided one by one, or that go for another reason, are `left` as they are.
    """
    found = _review(id)
    if wanted.action != "accept" and wanted.finding not in found.findings:
        raise InputError("Name one of this review's findings.")
    batch = review_decisions.decide_all(found, wanted.action, wanted.finding)
    return {**batch, **reviews.progress(found)}


@api.put("/reviews/{id}/rows/{rank}/draft")
def draft(id: str, rank: Rank, draft: RewriteRequest) -> Json:
    """Store a rewrite in progress, which is not exported. With no text, it is discarded."""
    found = _review(id)
    change = existing(review_decisions.set_draft(found, rank, draft.given()), "row")
    return change._asdict() | {"drafts": reviews.progress(found).drafts}


@api.post("/reviews/{id}/undo")
def undo(id: str, decision: Annotated[int | None, Query(ge=0, le=_MOST_RANKS)] = None) -> Json:
    """Take back that `decision`, or else the latest. `row` is null if there was none."""
    found = _review(id)
    undone, row = review_decisions.undo(found, decision) or (None, None)
    return {"undone": undone, "row": row} | reviews.progress(found)


@api.get("/reviews/{id}/export.{format}")
def export(id: str, format: Format, exact: bool = False) -> Response:
    """The kept rows, with all their columns and with the rewritten rationales.

    An undecided row is kept unless the audit drops it. With `exact`, CSV and TSV put no `'`
    before a formula. The header `Whyfor-Drafts-Left-Out` has the number of drafts.
    """
    found = _review(id)
    name = f"{_name_parts(found)[0]}-cleaned.{format}"
    file = download(name, lambda path: review_export.write_kept(found, path, exact))
    file.headers["Whyfor-Drafts-Left-Out"] = str(reviews.progress(found).drafts)
    return file


@api.get("/reviews/{id}/dropped.{format}")
def export_dropped(id: str, format: Format, exact: bool = False) -> Response:
    """All the other rows, each with its `whyfor_reason`, as `select` writes them."""
    found = _review(id)
    name = f"{_name_parts(found)[0]}-cleaned.dropped.{format}"
    return download(name, lambda path: review_export.write_dropped(found, path, exact))


def _name_parts(review: reviews.Review) -> tuple[str, str]:
    """The stem and the format. The dot in `cose-v1.0` starts no suffix."""
    name = PurePath(review.name).name
    if not is_data_file(name):
        return name, ""
    plain = PurePath(re.sub(r"(?i)\.gz$", "", name))
    return plain.stem, plain.suffix[1:].lower()


@pages.get("/review")
def reviews_page() -> Response:
    reviewable = [run for run in runs() if run["rationales"]]
    return page("reviews.html", reviews=all_reviews(), runs=reviewable)


@pages.get("/review/{id}")
def review_page(id: str) -> Response:
    meanings = {tag: meaning_of(tag) for tag in _review(id).findings}
    return page("review.html", review=review(id), formats=get_args(Format), meanings=meanings)
