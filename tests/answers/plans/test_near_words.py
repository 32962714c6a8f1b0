"""A word that is only near a name of the graph must not answer an easier question."""

import sqlite3
from contextlib import closing
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from whyfor.answers.plans.finder import PlanFinder
from whyfor.text.words import lemma

#: Each text's neighbour, and about the cosine that MiniLM gives the two.
NEAR = {
    "dog": ("pet", 0.71),
    "ferret": ("pet", 0.5),
    "hamster": ("breed", 0.45),
    "kilo": ("weight", 0.45),
    "pound": ("weight", 0.68),
    "veterinarian": ("vet", 0.82),
    "email address": ("email", 0.85),
    "email domain": ("email", 0.65),
    "maker": ("manufacture", 0.55),
    "employer": ("work", 0.65),
}
CLINIC = """
create table vet(id integer primary key, name text, email text, phone text, room int);
insert into vet values (1, 'Ruth Adler', 'ruth@example.org', '555-0101', 12),
    (2, 'Tom Birch', 'tom@example.org', '555-0102', 12),
    (3, 'Mei Lund', 'mei@example.org', '555-0103', 30);
create table pet(id integer primary key, name text, species text, breed text, weight_kg real);
insert into pet values (1, 'Rex', 'dog', 'Collie', 24), (2, 'Luna', 'cat', 'Siamese', 4),
    (3, 'Otis', 'dog', 'Beagle', 11);
create table visit(id integer primary key,
    pet_id int references pet, vet_id int references vet, fee real);
insert into visit values (1, 1, 1, 40), (2, 1, 1, 55), (3, 1, 2, 20), (4, 2, 3, 35);
"""


@pytest.fixture
def asker(untrained):
    def asking(source):
        plain = untrained(source)
        unrelated = plain.knowledge.meaning.vectors

        def vector(text):
            other, cosine = NEAR.get(lemma(text) if " " not in text else text, (text, 0))
            own, near = unrelated([text, other])
            return cosine * near + (1 - cosine**2) ** 0.5 * own

        def vectors(texts):
            return np.stack(list(map(vector, texts)))

        meaning = SimpleNamespace(vectors=vectors, cached_vectors=vectors)
        finder = PlanFinder.untrained(plain.graph, meaning)
        return lambda question: finder.find([question])[0]

    return asking


@pytest.fixture
def clinic(asker, tmp_path):
    with closing(sqlite3.connect(tmp_path / "clinic.sqlite")) as database:
        database.executescript(CLINIC)
    return asker(tmp_path / "clinic.sqlite")


def test_a_kind_is_named_by_a_synonym_and_not_by_a_narrower_word(clinic):
    assert clinic("How many veterinarians are there?").answers == ["3"]
    assert clinic("How many dogs are there?").answers == ["2"]
    assert clinic("How many ferrets are there?").unexplained == ["ferrets"]
    assert clinic("How many hamsters are there?").answers == []


def test_a_noun_that_adds_nothing_belongs_to_the_one_before(clinic):
    assert clinic("What is the email address of Tom Birch?").answers == ["tom@example.org"]
    assert clinic("What is the phone number of Tom Birch?").answers == ["555-0102"]
    assert clinic("What is the email domain of Tom Birch?").unexplained == ["domain"]


def test_one_unit_is_not_another(clinic):
    assert clinic("Which pets have a weight over 20 kg?").answers == ["Rex"]
    assert clinic("Which pets have a weight over 20 pounds?").unexplained == ["pounds"]


def test_a_count_is_of_what_was_asked(clinic):
    assert clinic("How many different rooms are there?").answers in ([], ["2"])
    assert clinic("How many kilos are pets?").answers == []
    assert clinic("How many times has Rex been to the vet?").answers in ([], ["3"])


def test_an_unsaid_link_is_the_usual_one(asker):
    staff = [f"{first} {last}" for first in ("Ana", "Bo", "Cy") for last in ("Ruiz", "Lind")]
    triples = [(name, "is_a", "employee") for name in staff]
    triples += [(name, "member_of", ("Legal", "Sales")[n % 2]) for n, name in enumerate(staff)]
    triples += [(staff[0], "head_of", "Legal"), (staff[1], "head_of", "Sales")]
    triples += [(name, "works_on", "Atlas") for name in staff[:3]]
    ask = asker(triples + [(name, "is_a", "department") for name in ("Legal", "Sales")])
    assert set(ask("Which employees are in Legal?").answers) == set(staff[::2])
    assert set(ask("Which employees work in Legal?").answers) == set(staff[::2])
    assert ask("Which employees are on hold?").unexplained == ["hold"]


@pytest.fixture
def verbs(asker):
    return asker(
        [
            *[("Ann", "manages", "Bob"), ("Bob", "manages", "Cy"), ("Eve", "directed", "Blue Fog")],
            *[("Acme", "supplies", "Borg"), ("Borg", "supplies", "Cask")],
            *[("Ann", "acted_in", "Blue Fog"), ("Cy", "works_for", "Acme")],
            *[("Acme", "founded_in", "Corve"), ("Blue Fog", "published_in", "Corve")],
        ]
    )


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who is the manager of Bob?", ["Ann"]),
        ("Who is Bob's boss?", ["Ann"]),
        ("Whose manager is Bob?", ["Cy"]),
        ("Who is Ann's manager?", []),
        ("Who are the suppliers of Borg?", ["Acme"]),
        ("Who is the director of Blue Fog?", ["Eve"]),
        ("Who directed Blue Fog?", ["Eve"]),
        ("Who are the actors of Blue Fog?", ["Ann"]),
        ("Who is the publisher of Blue Fog?", []),
        ("Who is Cy's employer?", ["Acme"]),
    ],
)
def test_the_doer_of_a_verb_is_its_subject(verbs, question, answers):
    assert verbs(question).answers == answers


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who is Kim's parent?", ["Mara"]),
        ("Who is the mother of Kim?", ["Mara"]),
        ("Who is Kim the parent of?", ["Lu"]),
        ("Who is Mara's parent?", []),
        ("What is Viken part of?", ["Norway"]),
        ("What is part of Viken?", ["Oslo"]),
        ("Is Oslo part of Viken?", ["yes"]),
        ("What is the capital of Norway?", ["Oslo"]),
        ("Who is the head of Legal?", ["Mara"]),
        ("Who heads Legal?", ["Mara"]),
    ],
)
def test_a_noun_with_of_names_the_head(asker, question, answers):
    triples = [("Mara", "parentOf", "Kim"), ("Kim", "parentOf", "Lu"), ("Mara", "head_of", "Legal")]
    triples += [("Oslo", "part_of", "Viken"), ("Viken", "part_of", "Norway")]
    assert asker([*triples, ("Oslo", "is_capital_of", "Norway")])(question).answers == answers


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Is Oslo in Viken?", ["yes"]),
        ("Is Oslo in Scania?", ["no"]),
        ("Is Oslo in Norway?", []),
        ("Is Oslo located in Norway?", []),
        ("What is the wheel part of?", ["bike"]),
        ("Is the bike part of the wheel?", ["no"]),
        ("What is the cause of smoking?", ["stress"]),
        ("What causes smoking?", ["stress"]),
        ("What does smoking cause?", ["cancer"]),
        ("What is required for Algebra?", []),
    ],
)
def test_a_relation_among_one_type_is_not_read_the_wrong_way(asker, question, answers):
    chains = {
        "located_in": ["Oslo", "Viken", "Norway"],
        "has_part": ["bike", "wheel", "spoke"],
        "causes": ["stress", "smoking", "cancer"],
        "requires": ["Calculus", "Algebra", "Arithmetic"],
    }
    triples = [(a, name, b) for name, nodes in chains.items() for a, b in pairwise(nodes)]
    assert asker([*triples, ("Lund", "located_in", "Scania")])(question).answers == answers


def test_where_does_not_replace_the_verb_that_was_said(verbs):
    assert verbs("Where does Cy work?").answers == ["Acme"]
    assert verbs("Where does Ann work?").answers == []


def test_a_maker_is_not_what_a_thing_is_made_of(asker, facts):
    ask = asker(facts)
    assert ask("Where is the maker of the disc brake located?").answers == ["Oslo"]
    assert ask("What is the disc brake made of?").answers == ["steel"]
    assert "steel" not in ask("Where is the disc brake made?").answers
