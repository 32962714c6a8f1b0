"""A dropped file: its columns, its audit and its score."""

import os
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import create_model

import whyfor
from whyfor.core import history
from whyfor.core.errors import InputError
from whyfor.core.progress import collected, noted, quietly
from whyfor.data.columns import Columns
from whyfor.data.sources import open_source
from whyfor.data.splits import train_and_eval
from whyfor.models.training.recording import stored_id
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.score.settings import ScoreSettings
from whyfor.web import forms, uploads, worker
from whyfor.web.catalog import ServedCatalog, listed
from whyfor.web.pages import Json, existing, page
from whyfor.web.routes.runs import run, shown_job
from whyfor.web.uploads import first_rows, preview

pages, api = APIRouter(), APIRouter(tags=["uploads"])

#: A larger file is tried for a score only when one is asked for, since that reads it again.
_QUICK_BYTES = 2**20
#: Or two audits that end together would each delete the other.
_replacing_an_audit = Lock()

ColumnChoice: Any = create_model(
    "ColumnChoice",
    __doc__="The column flags. Those left out are found by their usual names.",
    __config__={"extra": "forbid"},
    **forms.column_fields(),
)
ScoreRequest: Any = create_model(
    "ScoreRequest",
    __config__={"extra": "forbid"},
    columns=(ColumnChoice, ColumnChoice()),
    backbone=(str | None, None),
    **forms.request_fields(ScoreSettings),
)


@api.post("/uploads", status_code=201)
async def upload(request: Request, name: Annotated[str, Query(max_length=255)]) -> dict[str, str]:
    """Store the request's body as a file of rationales."""
    return {"id": await uploads.receive(name, request.stream())}


@api.delete("/uploads/{id}", status_code=204)
def remove(id: str) -> None:
    """Delete the file. Its results and reviews stay."""
    uploads.remove(existing(uploads.find(id), "upload"))


@api.post("/uploads/{id}/audit")
def audit(id: str, columns: ColumnChoice) -> Json:
    """How the `columns` are read; then the audit's `run`, or the `problem` that prevents it.

    The run takes the place of this upload's earlier audit. `option` is the column flag that would
    mend the problem, and `notes` say how the file was read.
    """
    path, flags = existing(uploads.find(id), "upload"), Columns(**vars(columns))
    uploads.remember(path, columns.model_dump(exclude_none=True))
    found, audited, score_problem = uploads.Preview(), None, None

    def shortened(text: str) -> str:
        return text.replace(f"{path.parent}{os.sep}", "")

    def explained(error: InputError) -> str:
        return shortened(forms.explained(error, forms.upload_labels()))

    with collected() as warnings:  # they may be why there is no audit
        try:
            with noted() as notes:
                source = open_source(path, None, "rationales", streaming=True)
                found = preview(source, flags)
                found.rows = first_rows(source, flags)
            audited = _audited(path, vars(columns))
        except InputError as error:
            found.problem, found.option = explained(error), error.option
    if audited and path.stat().st_size <= _QUICK_BYTES and (refusal := _why_no_score(path, flags)):
        score_problem = explained(refusal)
    notes = [note for note in notes if not note.startswith("Columns of")]  # the form shows those
    return found | {
        "run": audited,
        "score_problem": score_problem,
        "warnings": list(map(shortened, warnings)),
        "notes": list(map(shortened, notes)),
    }


def _audited(path: Path, keywords: dict[str, Any]) -> Json:
    id = stored_id(lambda: whyfor.audit(path, **keywords))
    with _replacing_an_audit:
        shown = run(id)
        for earlier in uploads.audits_of(path):
            if earlier.id != id and earlier.finished <= shown["finished"]:
                history.forget(earlier.id)
    # The page shows only counts, and these list every row.
    for finding in shown["result"]["findings"]:
        del finding["ids"]
    shown["result"].pop("every_row", None)
    return shown


def _why_no_score(path: Path, flags: Columns) -> InputError | None:
    try:
        with quietly():
            train_and_eval(load_answered(path, columns=flags), 0)
    except InputError as error:
        return error
    return None


@api.get("/backbones")
def backbones(catalog: ServedCatalog) -> list[dict[str, str]]:
    """The models that a score may fine-tune. The first is the default."""
    return listed(catalog.backbones())


@api.post("/uploads/{id}/score", status_code=201)
def score(id: str, form: ScoreRequest, catalog: ServedCatalog) -> Json:
    """Start a score, and give its job. Rows that cannot be scored are refused at once."""
    path, models = existing(uploads.find(id), "upload"), catalog.backbones()
    model = existing(models.get(form.backbone or next(iter(models))), "backbone")
    if problem := _why_no_score(path, Columns(**vars(form.columns))):
        raise problem
    keywords = form.model_dump(exclude={"columns", "backbone"}) | vars(form.columns)
    del keywords["answer_pattern"]  # only an audit reads conclusions
    keywords |= {"data": str(path), "model": model.value, "device": catalog.device}
    return shown_job(worker.start("score", path.name, keywords).status())


@pages.get("/uploads/{id}")
def upload_page(id: str, catalog: ServedCatalog) -> Response:
    path = existing(uploads.find(id), "upload")
    return page(
        "upload.html",
        id=id,
        name=path.name,
        corrections=uploads.corrections_of(path),
        roles=forms.column_inputs(),
        backbones=backbones(catalog),
        inputs=forms.inputs(ScoreSettings),
    )
