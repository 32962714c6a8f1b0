"""Judge: the owner's routes under /studies, and the judges' under /j."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import AfterValidator, BaseModel, StringConstraints

from whyfor.answers.evaluate.settings import EvaluateSettings
from whyfor.answers.folders import TRAINED_ON, answers_with_nodes, read_trained_on
from whyfor.core.errors import InputError
from whyfor.core.jobs import Job
from whyfor.core.progress import quietly
from whyfor.data.corpus import load_pairs
from whyfor.data.named import SETS
from whyfor.web import judges, judging, limits, worker
from whyfor.web.catalog import CatalogEntry, ServedCatalog, listed
from whyfor.web.pages import Json, download, existing, page
from whyfor.web.routes.runs import shown_job

pages, api = APIRouter(), APIRouter(tags=["judge"])

Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS),
    AfterValidator(judges.visible_name),
]
_HOW_MANY = (
    f"A study needs from {limits.FEWEST_STUDY_QUESTIONS} to {limits.STUDY_QUESTIONS:,} questions."
)


class JudgingRequest(BaseModel, extra="forbid"):
    first: str
    second: str
    data: str
    questions: int = 40


class Vote(BaseModel, extra="forbid"):
    judge: Name
    step: int
    choice: Literal["left", "right", "tie"]


class Standing(BaseModel, extra="forbid"):
    judge: str
    set_aside: bool = False
    merged_into: str | None = None


class Joining(BaseModel, extra="forbid"):
    name: Name
    #: The name of an earlier judge whose work this one goes on with.
    same_as: str | None = None


def _study(id: str) -> judging.Study:
    return existing(judging.find(id), "study")


def _shown(study: judging.Study) -> Json:
    job = None if study["questions"] else Job.find(study["job"] or "")
    return {
        **{key: study[key] for key in ("id", "made", "first", "second", "data", "questions")},
        "link": f"/j/{study['key']}",
        "judges": judges.listed(study["id"]),
        "closed": bool(study["closed"]),
        "job": job and shown_job(job.status()),
    }


@api.get("/pairs")
def pairs(catalog: ServedCatalog) -> list[dict[str, str]]:
    """The sets of questions and answers that a study can draw from."""
    return listed(catalog.pairs())


@api.get("/studies")
def studies() -> list[Json]:
    """Every study but those given up before they had questions, the newest first."""
    return [s for s in map(_shown, judging.studies()) if s["questions"] or s["job"]]


@api.post("/studies", status_code=201)
def draw(form: JudgingRequest, catalog: ServedCatalog) -> Json:
    """Draw test questions, and start the `job` in which both models answer them."""
    if form.first == form.second:
        raise InputError("Choose two different models.")
    if not limits.FEWEST_STUDY_QUESTIONS <= form.questions <= limits.STUDY_QUESTIONS:
        raise InputError(_HOW_MANY)
    models = catalog.models()
    first, second = (existing(models.get(id), "model") for id in (form.first, form.second))
    data = existing(catalog.pairs().get(form.data), "set of pairs")
    _check_judgeable([first, second], data)
    id = judging.create(first.name, second.name, data.name)
    keywords = {"model": first.value, "against": second.value, "eval_rows": form.questions}
    title = f"{first.name} against {second.name}"
    worker.start("study", title, keywords | data.value | {"device": catalog.device}, id)
    return study(id)


def _check_judgeable(models: list[CatalogEntry], data: CatalogEntry) -> None:
    """Refuse now what the study's job would find out only after it has loaded both models."""
    from whyfor.answers.evaluate.measuring import unseen_rows

    folders = [Path(model.value) for model in models]
    if len(set(map(answers_with_nodes, folders))) > 1:
        raise InputError(
            f"Of {models[0].name} and {models[1].name}, one answers with nodes and the other "
            "writes text, so judges would know which is which. Choose two of a kind."
        )
    if data.name in SETS:  # it is large enough, and may have to be downloaded
        return
    settings = EvaluateSettings(folders[0], **data.value)
    trained = [read_trained_on(folder) for folder in folders if (folder / TRAINED_ON).is_file()]
    with quietly():
        pairs = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
        unseen, _ = unseen_rows(pairs, trained, limits.STUDY_QUESTIONS)
    if len({pair.question for pair in unseen}) < limits.FEWEST_STUDY_QUESTIONS:
        raise InputError(f"{data.name} has one question that neither model has seen. {_HOW_MANY}")


@api.get("/studies/{id}")
def study(id: str) -> Json:
    """A study's `link` for judges, and how far each has come. It holds no result."""
    return _shown(_study(id))


@api.delete("/studies/{id}", status_code=204)
def delete(id: str) -> None:
    """Delete a study and its votes for good. If its job is running, that ends."""
    if job := Job.find(_study(id)["job"] or ""):
        job.forget()
    judging.delete(id)


@api.post("/studies/{id}/close")
def close(id: str) -> Json:
    """Take no more votes. Gives the study."""
    judging.set_closed(id, True)
    return study(id)


@api.post("/studies/{id}/reopen")
def reopen(id: str) -> Json:
    """Take votes again. Gives the study."""
    judging.set_closed(id, False)
    return study(id)


@api.put("/studies/{id}/judges")
def set_standing(id: str, standing: Standing) -> Json:
    """Set a judge aside, merge them into another, or with neither restore them. No vote is lost."""
    judges.set_standing(_study(id)["id"], standing.judge, standing.set_aside, standing.merged_into)
    return study(id)


@api.get("/studies/{id}/results")
def results(id: str) -> Json:
    """The first model's wins, ties and losses by majority, raw agreement and Fleiss' kappa."""
    return judging.results(_study(id))


@api.get("/studies/{id}/{table}.csv")
def export(id: str, table: Literal["votes", "results"]) -> Response:
    """Every vote that counts, or the results."""
    sheet = judging.vote_sheet if table == "votes" else judging.result_sheet
    return download(f"{table}-{id[:6]}.csv", sheet(_study(id)).write_csv)


def _open(key: str, step: int | None = None) -> judging.Study:
    found = existing(judging.opened_by(key), "study")
    if found["closed"]:
        raise InputError("This study is closed, and takes no more votes.")
    if not found["questions"]:
        raise InputError("This study is still being prepared. Come back in a few minutes.")
    if step is not None and not 1 <= step <= found["questions"]:
        raise InputError(f"step is from 1 to {found['questions']}.")
    return found


@api.get("/j/{key}/judges")
def namesakes(key: str, name: Annotated[Name, Query()]) -> list[Json]:
    """The `name` and the number of `votes` of each judge who has voted under this name."""
    found = judges.namesakes(_open(key)["id"], name)
    return [{"name": each["name"], "votes": each["votes"]} for each in found]


@api.post("/j/{key}/judges", status_code=201)
def join(key: str, joining: Joining) -> dict[str, str]:
    """Become a judge, and get the id to vote under. `same_as` goes on from an earlier judge."""
    return {"judge": judges.join(_open(key)["id"], joining.name, joining.same_as)}


@api.get("/j/{key}")
def ballot(key: str, judge: Annotated[Name, Query()], step: int | None = None) -> Json:
    """A judge's next question, or the one at `step`. `step` is null when all are judged.

    `judge` is an id from joining. A program may give a name of its own instead.
    """
    return judging.ballot(_open(key, step), judge, step)


@api.post("/j/{key}")
def vote(key: str, vote: Vote) -> Json:
    """Cast or change a vote, and get the next question."""
    found = _open(key, vote.step)
    judging.vote(found, vote.judge, vote.step, vote.choice)
    return judging.ballot(found, vote.judge, None)


@pages.get("/judge")
def studies_page(catalog: ServedCatalog) -> Response:
    offers = {"models": listed(catalog.models()), "pairs": pairs(catalog)}
    return page("studies.html", studies=studies(), how_many=_HOW_MANY, **offers)


@pages.get("/judge/{id}")
def study_page(id: str, request: Request, show: str = "") -> Response:
    found, access = study(id), request.app.state.access
    if access.shared and request.url.hostname != access.name:  # the owner came through localhost
        found["link"] = access.address(request.scope["server"][1]) + found["link"]
    tally = show == "results" and results(id)
    return page("study.html", study=found, shared=access.shared, results=tally)


@pages.get("/j/{key}")
def ballot_page(key: str) -> Response:
    return page("ballot.html", key=key, questions=_open(key)["questions"])
