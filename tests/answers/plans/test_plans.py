"""What the shipped weights make of questions, under an encoder that knows no synonyms."""

import pytest

from whyfor.answers.plans.marks import answer_set, is_exact, is_hit, separated, set_f1
from whyfor.answers.plans.teaching import teach


def ask(finder, question):
    return finder.find([question])[0]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("How many parts are there?", "8"),
        ("What is the price of the disc brake?", "85"),
        ("Which parts have a price over 240?", "air fork|hub motor"),
        ("Which parts have a price of at least 240?", "aero fork|air fork|hub motor"),
        ("Which parts have a price between 40 and 60?", "rear rack|rigid fork"),
        ("Which bikes were launched before 2021?", "Heron Tourer"),
        ("What is the most expensive part?", "hub motor"),
        ("What are the two cheapest parts?", "rim brake|rear rack"),
        ("What is the oldest bike?", "Heron Tourer"),
        ("Which maker has the most parts?", "Northgear"),
        ("Which makers have more than one part?", "Northgear|Anvil Works"),
        ("What is the most common colour of bikes?", "green"),
        ("Which colour has the least number of bikes?", "red|orange"),
        ("What is the total price of the parts of the Swift Racer?", "270"),
        ("What is the average price of steel parts?", "63.33"),
        ("Which bikes are red or orange?", "Swift Racer|Badger Trail"),
        ("Which bikes do not have the disc brake?", "Swift Racer"),
        ("Which bikes have the disc brake but not the rigid fork?", "Badger Trail"),
        ("Which parts have a name that contains 'brake'?", "disc brake|rim brake"),
        ("Which parts have a higher price than the average?", "aero fork|air fork|hub motor"),
    ],
)
def test_questions_about_tables(shop, question, answers):
    assert answer_set(ask(shop, question).answers) == answer_set(answers.split("|"))


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("How many people work for Helix?", "3"),
        ("Who was hired before 2018 and does not work for Helix?", "Lia Tamm"),
        ("Who does not work for Helix and was hired before 2018?", "Lia Tamm"),
        ("Who has the highest salary?", "Kit Sarn"),
        ("Who was hired prior to 2018?", "Ina Brook|Lia Tamm"),
        ("Who has a higher salary than Ina Brook?", "Kit Sarn"),
        ("Who works for Helix and has the lowest salary?", "Jon Pike"),
        ("Who does not work for Helix?", "Lia Tamm|Max Ure"),
        ("Does Ina Brook work for Orbis?", "no"),
        ("Does Ina Brook work for Helix?", "yes"),
        ("Does Ina Brook work for Orbis or Helix?", "Helix"),
        ("Who is married to Lia Tamm?", "Ina Brook"),
        ("Who is married to Ina Brook?", "Lia Tamm"),
        ("Who does Jon Pike report to?", "Ina Brook"),
        ("Who reports to Ina Brook?", "Jon Pike|Kit Sarn"),
        ("What is the population of Dunmow, Tarsia?", "870"),
        ("What is the email and phone of Ina Brook?", "ina@example.org|555-0142"),
    ],
)
def test_questions_about_triples(firm, question, answers):
    assert answer_set(ask(firm, question).answers) == answer_set(answers.split("|"))


@pytest.mark.parametrize(
    ("question", "cause", "said"),
    [
        ("Which women work for Helix?", "no_route", "what 'women' means in this graph"),
        ("What treats chest pain?", "no_route", "what 'chest' means"),
        ("What was the population of Corve in 1950?", "no_route", "1950"),
        ("Who founded Helix?", "no_route", "holds only numbers"),
        ("What is the salary of Zed Quarn?", "no_topic", "no node called Zed Quarn"),
        ("Where does Kit Sarn live?", "missing_fact", "no lives_in edge from Kit Sarn"),
        ("Does Kit Sarn live in Corve?", "missing_fact", "no lives_in edge from Kit Sarn"),
        ("Who does Ina Brook report to?", "missing_fact", "no reports_to edge from Ina Brook"),
        ("What does pain treat?", "missing_fact", "no treats edge from pain"),
        ("Who has a salary over 500000?", "missing_fact", "salary is over 500000"),
        ("???", "no_route", "what the question asks"),
        ("Who works for Helix " + "really " * 70, "no_route", "more than 64 words"),
    ],
)
def test_it_declines_for_the_true_reason(firm, question, cause, said):
    found = ask(firm, question)
    assert (found.answers, found.abstained, found.confidence) == ([], cause, 0)
    assert said in found.answer


def test_a_step_has_its_words_and_the_facts_that_it_compared(firm):
    found = ask(firm, "Who has a salary under 46000?")
    step = found.plan[-1]
    assert (step.text, step.count) == ("keep those whose salary is under 46000", 1)
    assert [found.question[start:end] for start, end in step.spans] == ["salary under 46000"]
    assert step.facts[0] == {"head": "Max Ure", "relation": "salary", "tail": "38000"}
    assert step.facts_read == 5


def test_a_path_states_a_symmetric_edge_as_it_is_stored(firm):
    (path,) = ask(firm, "Who is married to Lia Tamm?").paths
    assert path.labels == ["Lia Tamm", "Ina Brook"]
    assert (path.steps[0].head, path.steps[0].tail) == ("Ina Brook", "Lia Tamm")


def test_for_each_gives_a_table(shop):
    found = ask(shop, "How many bikes are there for each colour?")
    assert sorted(found.table.rows) == [["green", "2"], ["orange", "1"], ["red", "1"]]
    assert set(found.answers) == {"green", "orange", "red", "1", "2"}


def test_sorting_orders_the_answers(shop):
    found = ask(shop, "List the bikes sorted by launch year in descending order.")
    assert found.answers == ["Ox Cargo", "Swift Racer", "Badger Trail", "Heron Tourer"]


def test_it_says_what_it_took_a_name_for_and_lists_several(firm, shop):
    found = ask(firm, "What is the salary of Kit Sarm?")
    assert (found.answers, found.notes) == (["91000"], ["Took 'Kit Sarm' for Kit Sarn."])
    found = ask(shop, "What is the price of the Fork?")
    assert found.abstained == "no_topic" and "air fork" in found.answer


def test_kinds_are_tested_and_do_not_narrow_a_comparison(untrained):
    staff = {"Ana Ruiz": ("engineer", 50), "Bo Lind": ("manager", 70), "Cy Holt": ("manager", 40)}
    triples = [(name, "is_a", kind) for name, (kind, _) in staff.items()]
    triples += [(name, "salary", str(pay)) for name, (_, pay) in staff.items()]
    finder = untrained(triples + [(name, "based_in", "Corve") for name in staff])
    assert ask(finder, "Is Bo Lind an engineer?").answers == ["no"]
    assert ask(finder, "Is Bo Lind a manager?").answers == ["yes"]
    assert ask(finder, "Who has a higher salary than Ana Ruiz?").answers == ["Bo Lind"]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the town of Ann Ash's mentor's deputy?", "Elvik"),
        ("What is the town of Ann Ash's deputy's mentor?", "Fenn"),
        ("Who co-edited books with Ann Ash?", "Bo Birch"),
        ("What does Ann Ash do?", "printer"),
    ],
)
def test_chains_of_owners_and_relations_that_are_named_twice(untrained, question, answers):
    facts = """Ann Ash,mentor,Bo Birch;Bo Birch,deputy,Cy Cole;Ann Ash,deputy,Di Dell;
        Di Dell,mentor,Ed Elm;Cy Cole,town,Elvik;Ed Elm,town,Fenn;Bo Birch,town,Corve;
        Ann Ash,town,Corve;Di Dell,town,Corve;Ann Ash,job,printer;Moss Tales,edited_by,Ann Ash;
        Moss Tales,edited_by,Bo Birch;Fern Songs,edited_by,Bo Birch;Reed Lore,edited_by,Cy Cole"""
    finder = untrained([fact.strip().split(",") for fact in facts.split(";")])
    assert answer_set(ask(finder, question).answers) == answer_set(answers.split("|"))


def test_an_adjective_ranks_by_no_quantity_that_it_does_not_measure(untrained):
    staff = {"Ana Ruiz": ("2014", "30"), "Bo Lind": ("2019", "20")}
    triples = [(name, "hired_in", year) for name, (year, _) in staff.items()]
    finder = untrained(triples + [(name, "desk", desk) for name, (_, desk) in staff.items()])
    assert ask(finder, "Who is the oldest?").answers == []
    assert ask(finder, "Who is the cheapest?").answers == []


def test_only_the_plan_that_answers_has_its_long_list_spelled_out(untrained):
    triples = [(f"Person{n}", "salary", str(1000 + n)) for n in range(600)]
    finder = untrained(triples + [(f"Person{n}", "bonus", str(n)) for n in range(600)])
    best, *rivals = finder.planner.decide("Who has a salary over 1099?").readings
    assert not any(
        "cells" in vars(own.outcome) for own in (best, *rivals) if own.outcome.size > 200
    )
    assert len(best.cells) == 500


def test_a_sum_says_what_it_left_out(untrained):
    triples = [(town, "located_in", "Tarsia") for town in ("Corve", "Dunmow", "Fenn")]
    triples += [("Corve", "population", "5"), ("Dunmow", "population", "7")]
    found = ask(untrained(triples), "What is the total population of those located in Tarsia?")
    assert found.answers == ["12"] and "no 'population' for 1" in found.notes[0]


def test_a_count_over_a_set_that_is_too_wide_is_declined(firm, monkeypatch):
    monkeypatch.setattr("whyfor.answers.plans.index.MOST_EDGES_A_HOP", 2)
    found = ask(firm, "How many people work for Helix?")
    assert (found.answers, found.partial) == ([], True)


@pytest.mark.parametrize("question", ["Why does Zanol treat pain?", "Tell me about Helix."])
def test_a_question_for_no_node_or_value_is_left_to_another_finder(firm, question):
    assert firm.attempt(question) is None
    assert firm.attempt("Where is Helix?") is not None


def test_pairs_teach_a_limit_and_a_relation_whose_name_says_nothing(untrained):
    sizes = {f"Town{a}{b}": 100 + 200 * n for a in "abcd" for n, b in enumerate("wxyz")}
    triples = [(town, "P131", f"Land{town[4]}") for town in sizes]
    triples += [(town, "is_a", "town") for town in sizes]
    triples += [(town, "population", str(size)) for town, size in sizes.items()]
    finder = untrained(triples)
    pairs = [(f"which province has {town}", [f"Land{town[4]}"]) for town in list(sizes)[:12]]
    pairs += [(f"list the major towns in Land{a}", [f"Town{a}y", f"Town{a}z"]) for a in "abc"]
    planner = finder.planner.with_weights(teach(finder.planner, pairs)[0])
    assert planner.decide("which province has Towndw").readings[0].cells == ["Landd"]
    assert planner.decide("how many major towns are in Landd").readings[0].cells == ["2"]
    assert ask(finder, "how many major towns are in Landd").unexplained == ["major"]


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("a|b", ["a", "b"]),
        ("a; b", ["a", "b"]),
        ("a, b", ["a", "b"]),
        ("b, a", ["b, a"]),
        ("a, z", ["a, z"]),
    ],
)
def test_one_cell_may_hold_several_answers(built, cell, answers):
    assert separated(built([("a", "r", "b"), ("b, a", "r", "a b")]), [cell]) == answers


def test_gold_answers_may_be_names_labels_or_numbers(built):
    graph = built([("Q1", "r", "Q2"), ("5", "r", "-5")], labels={"Q2": "Oslo"})
    assert is_hit(graph, ["Oslo"], ["Q2"]) and is_hit(graph, ["Oslo"], ["oslo"])
    assert not is_hit(graph, ["Q1", "Oslo"], ["Q2"]) and not is_hit(graph, ["5"], ["-5"])
    assert set_f1(graph, ["Q1", "Oslo"], ["Q2"]) == pytest.approx(2 / 3)
    assert is_exact(graph, ["1200"], ["1,200.0"]) and not is_exact(graph, ["Oslo", "Q1"], ["Q2"])
