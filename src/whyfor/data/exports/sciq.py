"""SciQ, whose `support` is the passage that backs the answer."""

from dataclasses import replace

from whyfor.data.columns import usual_columns
from whyfor.data.tables import Table


def read(table: Table) -> Table | None:
    if not {"correct_answer", "distractor1", "support"} <= set(table.columns):
        return None
    is_explained = usual_columns("rationale", table.columns)
    return table if is_explained else replace(table, roles={"rationale": ["support"]})
