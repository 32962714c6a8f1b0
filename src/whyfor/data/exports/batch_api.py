"""The output of OpenAI's Batch API, of servers that copy it, and of Anthropic's batches."""

from dataclasses import replace

from whyfor.data.columns import cell_at
from whyfor.data.tables import Table

_REPLIES = (
    "response.body.choices.0.message",
    "response.body.choices.0.text",
    "response.body.output",
    "result.message",
)
_NO_QUESTIONS = "A batch's output holds only replies. Add each row's question, by its custom_id."


def read(table: Table) -> Table | None:
    if "custom_id" not in table.columns or not {"response", "result"} & set(table.columns):
        return None
    rows = table.rows(lambda *_: None)
    if not (reply := next((p for _, row in rows for p in _REPLIES if cell_at(row, p)), None)):
        return None
    has_no_more = set(table.columns) <= {"id", "custom_id", "response", "result", "error"}
    advice = _NO_QUESTIONS if has_no_more else ""
    return replace(table, roles={"rationale": [reply], "id": ["custom_id"]}, advice=advice)
