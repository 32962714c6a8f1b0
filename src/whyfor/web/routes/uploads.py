"""A dropped file: its columns, its audit and its score."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import create_model

import whyfor
from whyfor.core.errors import InputError
from whyfor.data.columns import Columns
from whyfor.data.preview import preview
from whyfor.data.sources import open_source
from whyfor.scoring.settings import ScoreSettings
from whyfor.training.recording import stored_id
from whyfor.web import forms, uploads, worker
from whyfor.web.catalog import ServedCatalog, listed
from whyfor.web.pages import existing, page
from whyfor.web.routes.runs import run, shown_job

pages, api = APIRouter(), APIRouter(tags=["uploads"])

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


@api.post("/uploads/{id}/audit")
def audit(id: str, columns: ColumnChoice) -> dict[str, Any]:
    """How the `columns` are read; then the audit's `run`, or the `problem` that prevents it."""
    path = existing(uploads.find(id), "upload")
    found: dict[str, Any] = {"columns": [], "problem": None, "run": None}
    try:
        found |= preview(open_source(path, None, "rationales"), Columns(**vars(columns)))
        if not found["problem"]:
            found["run"] = run(stored_id(lambda: whyfor.audit(path, **vars(columns))))
            for finding in found["run"]["result"]["findings"]:
                del finding["ids"]
    except InputError as error:
        found["problem"] = str(error).replace(str(path), path.name)
    return found


@api.get("/backbones")
def backbones(catalog: ServedCatalog) -> list[dict[str, str]]:
    """The models that a score may fine-tune. The first is the default."""
    return listed(catalog.backbones())


@api.post("/uploads/{id}/score", status_code=201)
def score(id: str, form: ScoreRequest, catalog: ServedCatalog) -> dict[str, Any]:
    """Start a score, and give its job."""
    path, models = existing(uploads.find(id), "upload"), catalog.backbones()
    model = existing(models.get(form.backbone or next(iter(models))), "backbone")
    keywords = form.model_dump(exclude={"columns", "backbone"}) | vars(form.columns)
    keywords |= {"data": str(path), "model": model.value, "device": catalog.device}
    return shown_job(worker.start("score", path.name, keywords).status())


@pages.get("/uploads/{id}")
def upload_page(id: str, catalog: ServedCatalog) -> Response:
    name = existing(uploads.find(id), "upload").name
    return page(
        "upload.html",
        id=id,
        name=name,
        backbones=backbones(catalog),
        inputs=forms.inputs(ScoreSettings),
    )
