"""Databases and other tables of rows. All inputs are synthetic."""

import csv
import io
import sqlite3
from contextlib import closing

import pytest

from whyfor.core.errors import InputError
from whyfor.graph import info

SHOP = {
    "Artist": "ArtistId,Name\n1,Fog\n2,Tide\n3,Fog\n",
    "Album": "AlbumId,Title,ArtistId\n1,Dusk,1\n2,Dawn,1\n3,Noon_2,3\n",
    "Genre": "GenreId,Name\n1,Jazz\n2,Folk\n3,Soul\n",
    "AlbumGenre": "AlbumId,GenreId\n1,1\n1,2\n3,1\n",
    "Employee": "EmployeeId,LastName,FirstName,Title,ReportsTo\n1,Voss,Ada,Head,1\n"
    "2,Rusk,Bo,Rep,1\n",
    "Customer": "CustomerId,FirstName,LastName,Zip,SupportRepId\n1,Cy,Oak,02134,2\n"
    "2,Di,Elm,10001,\n",
    "Invoice": "InvoiceId,CustomerId,InvoiceDate,Total\n1,1,2019-07-02,1.98\n2,1,2020-01-01,3\n",
    "InvoiceLine": "InvoiceLineId,InvoiceId,AlbumId,Quantity\n1,1,1,1\n2,1,2,1\n3,2,2,2\n",
}
LINKS = {
    "Album.ArtistId": "Artist.ArtistId",
    "AlbumGenre.AlbumId": "Album.AlbumId",
    "AlbumGenre.GenreId": "Genre.GenreId",
    "Employee.ReportsTo": "Employee.EmployeeId",
    "Customer.SupportRepId": "Employee.EmployeeId",
    "Invoice.CustomerId": "Customer.CustomerId",
    "InvoiceLine.InvoiceId": "Invoice.InvoiceId",
    "InvoiceLine.AlbumId": "Album.AlbumId",
}


def links_of(graph):
    tables = info(graph).tables
    return {f"{t.name}.{column}": target for t in tables for column, target in t.links.items()}


@pytest.fixture
def folder(tmp_path):
    def write(tables):
        (tmp_path / "tables").mkdir(exist_ok=True)
        for name, content in tables.items():
            (tmp_path / "tables" / f"{name}.csv").write_text(content)
        return tmp_path / "tables"

    return write


@pytest.fixture
def database(tmp_path):
    def write(script):
        with closing(sqlite3.connect(tmp_path / "my data?.db")) as connection:
            connection.executescript(script)
        return tmp_path / "my data?.db"

    return write


def test_a_folder_of_csvs(graph_of, folder, cells_of, kinds_of, caplog):
    graph = graph_of(folder(SHOP))
    assert links_of(graph) == LINKS
    kinds = kinds_of(graph)
    assert kinds["Artist"] == ["Fog", "Fog", "Tide"]
    assert kinds["Employee"] == ["Ada Voss", "Bo Rusk"]
    assert kinds["InvoiceLine"] == ["invoice line 1", "invoice line 2", "invoice line 3"]
    assert "AlbumGenre" not in kinds
    assert cells_of(graph, "AlbumGenre") == [("Dusk", "Folk"), ("Dusk", "Jazz"), ("Noon_2", "Jazz")]
    assert cells_of(graph, "Employee.ReportsTo") == [("Ada Voss",) * 2, ("Bo Rusk", "Ada Voss")]
    assert cells_of(graph, "Customer.Zip") == [("Cy Oak", "02134"), ("Di Elm", "10001")]
    schema = graph.schema
    typed = "Customer.Zip", "Invoice.Total", "Invoice.InvoiceDate", "Album.ArtistId"
    assert [schema.relation(name).type for name in typed] == ["text", "number", "date", "node"]
    assert schema.numbers[schema.relation("Invoice.Total").tails].sum() == pytest.approx(4.98)
    assert schema.relation("Album.ArtistId").refers_to == "Artist.ArtistId"
    assert [schema.relation(f"Album.{name}").role for name in ("AlbumId", "Title")] == [
        "key",
        "label",
    ]
    printed = str(info(graph))
    assert "SupportRepId -> Employee.EmployeeId (inferred)" in printed
    assert "Empty cells make no facts: SupportRepId (1)." in printed
    assert "WARNING" not in caplog.text


def test_a_workbook_gives_the_same_graph(graph_of, folder, tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "shop.xlsx") as book:
        for name, content in SHOP.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(csv.reader(io.StringIO(content))):
                is_whole = [cell.isdigit() and cell[0] != "0" for cell in row]
                sheet.write_row(
                    number, 0, [int(c) if w else c for c, w in zip(row, is_whole, strict=True)]
                )
    assert graph_of(tmp_path / "shop.xlsx").fingerprint == graph_of(folder(SHOP)).fingerprint


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (SHOP["Album"], ["Dawn", "Dusk", "Noon_2"]),
        ("country,population\nVarnia,70\nDrovia,9\n", ["Drovia", "Varnia"]),
        ("name,mass\n,kg\nAnn,50\nBo,70\nTotal,120\n", ["Ann", "Bo"]),
        ("id,name\n1,Ann\n2,Bo\n", ["Ann", "Bo"]),
        ("title,type,start,end\nFair,fun,2020-01-01,2020-01-02\n", ["Fair"]),
        ("day,shop,item,sold,paid\n1,A,x,2,3\n1,A,x,2,3\n", ["album 1", "album 2"]),
    ],
)
def test_one_wide_table(graph_of, file, kinds_of, content, labels):
    assert kinds_of(graph_of(file("Album.csv", content))) == {"Album": labels}


def test_a_frame_of_rows(graph_of, cells_of):
    graph = graph_of([{"name": "Ann", "age": 30}, {"name": "Bo", "age": None}])
    assert cells_of(graph, "row.age") == [("Ann", "30")]


def test_flags_correct_what_was_inferred(graph_of, folder, file, kinds_of):
    graph = graph_of(
        folder(SHOP),
        key="Genre.Name",
        link=[
            "Customer.SupportRepId=none",
            "InvoiceLine.Quantity=Artist",
            "GenreId=Artist.ArtistId",
        ],
        label_from="Employee.Title",
        text="Total",
    )
    links = links_of(graph)
    assert "Customer.SupportRepId" not in links
    assert links["InvoiceLine.Quantity"] == links["AlbumGenre.GenreId"] == "Artist.ArtistId"
    assert graph.label(graph.find("Genre/Jazz")) == "Jazz"
    assert kinds_of(graph)["Employee"] == ["Head", "Rep"]
    assert graph.schema.relation("Invoice.Total").type == "text"
    forced = graph_of(file("trips.csv", "from,type,to\nA,bus,B\n"), rows=True)
    assert forced.relations == ["trips.from", "trips.to", "trips.type"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"key": "Artist.Name"}, "some rows have none, or the same"),
        ({"key": "Artist.Id"}, "no such column among 'Artist.ArtistId', 'Artist.Name'"),
        ({"link": "Album.Title"}, "say what it refers to"),
        ({"link": "Album.Title=Artist.Name"}, "repeats"),
        ({"symmetric": "knows"}, "no such relation"),
    ],
)
def test_a_wrong_flag_is_refused(graph_of, folder, flags, message):
    with pytest.raises(InputError, match=message):
        graph_of(folder(SHOP), **flags)


def test_usual_names_make_no_triples_of_a_databases_tables(graph_of, folder):
    more = {
        "kin": "id,relationship,EmployeeId\n1,son,1.0\n2,aunt,\n",
        "mail": "from,to,type,size,sent\na,b,note,3,May\n",
    }
    graph = graph_of(folder(SHOP | more))
    assert {"kin", "mail"} < set(graph.schema.kinds)
    assert links_of(graph)["kin.EmployeeId"] == "Employee.EmployeeId"


def test_a_broken_row_stops_the_build(graph_of, folder):
    with pytest.raises(InputError, match="line 5: 3 cells for 2 columns"):
        graph_of(folder(SHOP | {"Artist": SHOP["Artist"] + "4,Rain, Snow\n"}))


def test_small_numbers_alone_make_no_link(graph_of, folder):
    tables = {"shops": "id,name,genres,owner_id\n1,A,2,1\n2,B,3,2\n", "genres": SHOP["Genre"]}
    graph = graph_of(folder(tables))
    assert links_of(graph) == {}
    assert "give --link shops.owner_id=TABLE" in str(info(graph))


def test_a_database_is_only_read_and_keeps_every_row(graph_of, database, cells_of, kinds_of):
    path = database("""
        CREATE TABLE "a ""person"(id INTEGER PRIMARY KEY, name, "kg/m.2", photo);
        INSERT INTO "a ""person" VALUES (1, 'Ann', 20.0, zeroblob(99)), (2, 'Ann', 21.5, NULL),
            (3, 'Cy', 'unknown', NULL);
        CREATE TABLE club(town, no, name, PRIMARY KEY (town, no));
        INSERT INTO club VALUES ('Orlen', 1, 'Chess'), ('Orlen', 2, 'Judo');
        CREATE TABLE visit(who REFERENCES "A ""PERSON", town, no,
            FOREIGN KEY (town, no) REFERENCES club);
        INSERT INTO visit VALUES (1, 'Orlen', 2), (1, 'Orlen', 2), (9, 'Orlen', 1);
        CREATE TABLE likes(fan REFERENCES "a ""person", idol REFERENCES "a ""person");
        INSERT INTO likes VALUES (1, 3), (1, 3);
        CREATE TABLE empty(id, lost REFERENCES gone);
        CREATE VIEW seen AS SELECT * FROM club;
    """)
    before = path.read_bytes()
    graph = graph_of(path)
    assert path.read_bytes() == before
    sizes = {kind: len(labels) for kind, labels in kinds_of(graph).items()}
    assert sizes == {'a "person': 3, "club": 2, "visit": 3, "likes": 2, "empty": 0}
    assert [tail for _, tail in cells_of(graph, "visit.club")] == ["Judo", "Judo", "Chess"]
    assert [tail for _, tail in cells_of(graph, "visit.who")] == ["Ann", "Ann", "9"]
    mass = graph.schema.relation('a "person.kg/ m. 2')
    assert (mass.type, mass.words) == ("number", "kg m 2")
    printed = str(info(graph))
    for note in ("binary data", "such as 'unknown'", "numbered from 1", "names no row", "in gone"):
        assert note in printed


def test_a_damaged_database_gets_a_message(graph_of, file):
    with pytest.raises(InputError, match="as a SQLite database"):
        graph_of(file("a.db", b"SQLite format 3\0" + b"x" * 999))
