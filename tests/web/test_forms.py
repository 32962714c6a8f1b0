"""What the page says of an error."""

import pytest

from whyfor.core.errors import InputError
from whyfor.web import forms


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("answer", "No '--id' fits. Set it under “Answer”."),
        ("preset", "No '--id' fits."),
        (None, "No '--id' fits. Use a flag."),
    ],
)
def test_an_errors_option_becomes_its_field(option, said):
    error = InputError("No '--id' fits.", option=option, advice="Use a flag.")
    assert forms.explained(error, forms.upload_labels()) == said


def test_an_upload_names_the_option_that_would_mend_it(client):
    id = client.post("/api/uploads?name=a.csv", content=b"a,b\n1,2\n").json()["id"]
    assert client.post(f"/api/uploads/{id}/audit", json={}).json()["option"] == "question"
    assert client.post(f"/api/uploads/{id}/score", json={}).json()["option"] == "question"


@pytest.mark.parametrize(
    ("route", "body", "said"),
    [
        ("uploads/0/score", {"train_rows": 1}, "“Train on” must be 2 or more."),
        ("uploads/0/score", {"eval_rows": "many"}, "“Score” takes a whole number."),
        ("uploads/0/audit", {"question": 7}, "“Question” cannot take that value."),
        ("uploads/0/audit", [], "The request is not the JSON object that this route takes."),
        ("answers", {"model": "m"}, "“Question” is needed."),
        ("reviews", {"run": "r", "colour": 1}, "“Colour” is no part of this request."),
    ],
)
def test_a_refused_form_says_why_in_words(client, route, body, said):
    refused = client.post(f"/api/{route}", json=body)
    assert (refused.status_code, refused.json()) == (400, {"error": said})
