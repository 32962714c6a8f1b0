"""How well `graph build` finds the keys of tables that declare none, and whether cells survive.

Each SQLite file in a folder is saved as CSVs and built from those. Its own foreign keys of one
column are the truth.

    python benchmarks/table_keys.py FOLDER
"""

import csv
import sys
import tempfile
from collections import Counter
from pathlib import Path

from whyfor.graph import Graph, build
from whyfor.graph.tables.files import read_database
from whyfor.graph.tables.model import RowTable


def save(table: RowTable, folder: Path) -> None:
    with (folder / f"{table.name}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(table.columns), *table.cells(table.columns)])


def lost_cells(tables: list[RowTable], graph: Graph) -> int:
    """The cells of the tables that are nodes, less those that an edge leads to."""
    lost = 0
    for table in tables:
        for column, cells in table.columns.items() if table.name in graph.schema.kinds else ():
            found: Counter[str] = Counter()
            if (name := f"{table.name}.{column}") in graph.relations:
                relation = graph.schema.relation(name)
                tails = relation.tails.tolist()
                while relation.refers_to:
                    relation = graph.schema.relation(relation.refers_to)
                    onward = dict(zip(relation.heads, relation.tails, strict=True))
                    tails = [onward.get(tail, tail) for tail in tails]
                found.update(map(graph.label, tails))
            lost += (Counter(filter(None, cells)) - found).total()
    return lost


def main(folder: Path) -> None:
    counts: Counter[str] = Counter()
    for path in sorted(folder.glob("*.sqlite")):
        tables = read_database(path)
        true = {
            (table.name, key.columns[0], key.table)
            for table in tables
            for key in table.foreign_keys
            if len(key.columns) == 1 and table.distinct[key.columns[0]]
        }
        with tempfile.TemporaryDirectory() as scratch:
            for table in tables:
                save(table, Path(scratch))
            built = build(scratch, out=Path(scratch, "from-csvs"))
            counts["lost"] += lost_cells(tables, Graph.open(build(path, out=Path(scratch, "own"))))
        found = {
            (table.name, column, target.partition(".")[0])
            for table in built.tables
            for column, target in table.links.items()
        }
        counts.update(true=len(true), found=len(found), right=len(true & found))
        counts["cells"] += sum(
            map(bool, (c for t in tables for cs in t.columns.values() for c in cs))
        )
        for verdict, links in (("missed", true - found), ("not declared", found - true)):
            for table_name, column, target in sorted(links):
                print(f"{path.stem}: {table_name}.{column} -> {target} is {verdict}")
    print(
        f"Found {counts['right']} of {counts['true']} declared keys, and "
        f"{counts['found'] - counts['right']} others. "
        f"Of {counts['cells']:,} cells, {counts['lost']} cannot be reached."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
