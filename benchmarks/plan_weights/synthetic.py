"""Synthetic graphs of triples, with synthetic questions about them.

Tables seldom name a relation with a verb, ask for a yes or no, or lack what is asked. These do.
"""

import random
import textwrap
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

WORLDS = tomllib.loads(Path(__file__).with_name("worlds.toml").read_text())
ABSENT = {key: words.split() for key, words in WORLDS.pop("absent").items()}
NODES_A_KIND = 14
_SYLLABLES = textwrap.wrap("zorveklumquadripexnaltovyarbrioskmunfelgadwix", 3)
_BELOW = {"less than": -1, "under": -1, "below": -1, "more than": 1, "over": 1, "above": 1}
_OF = ["of", "of", "of", "for"]
_BEFORE = {"before": -1, "prior to": -1, "earlier than": -1, "after": 1, "later than": 1}


class Phrase(NamedTuple):
    text: str
    kind: str
    nodes: frozenset
    #: The link and the direction by which it was reached.
    came: tuple = ()


def plural(noun):
    if noun == "person":
        return "people"
    return noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun[-1] in "sh" else "s")


class World:
    def __init__(self, name, with_kinds):
        self.random = random.Random(f"{name} {with_kinds}")
        self.links, self.numbers = WORLDS[name]["links"], WORLDS[name]["numbers"]
        kinds = sorted({kind for own in self.links for kind in own["link"].split()[::2]})
        names = [f"{a}{b}{c}".title() for a in _SYLLABLES for b in _SYLLABLES for c in "aeo"]
        self.random.shuffle(names)
        self.nodes = {kind: [names.pop() for _ in range(NODES_A_KIND)] for kind in kinds}
        self.triples = [(n, "is_a", kind) for kind in kinds for n in self.nodes[kind] if with_kinds]
        for own in self.links:
            heads, relation, tails = own["link"].split()
            if own.get("few"):
                chiefs = self.nodes[heads][:3]
                self.triples += [(self.pick(chiefs), relation, t) for t in self.nodes[tails][:6]]
                continue
            for head in self.nodes[heads]:
                others = [node for node in self.nodes[tails][:10] if node != head]
                for tail in self.random.sample(others, self.random.randint(1, own.get("many", 1))):
                    self.triples += [(head, relation, tail)]
                    self.triples += [(tail, relation, head)] * own.get("both", False)
        for own in self.numbers:
            heads, relation, least, most = own["number"].split()
            values = self.random.sample(range(int(least), int(most)), NODES_A_KIND)
            self.triples += zip(
                self.nodes[heads], [relation] * len(values), map(str, values), strict=True
            )
        # Real graphs have nodes whose labels are ordinary words, such as `editor`.
        nouns = [noun for own in self.links for noun in own.get("nouns", [])[:1]]
        words = [*nouns, *map(plural, nouns), *map(plural, kinds)][::2]
        self.triples += [(self.pick(self.nodes[kinds[0]]), "keyword", word) for word in words]
        # Without kinds, only some nouns are known to name things.
        self.unnamed = set() if with_kinds else {"subject", "finish", "faith", "island", "ferry"}

    def questions(self, count):
        """Rows with a `question` and its `answers`. With none, `lacks` says what is missing."""
        makers = [self.listed] * 8 + [self.valued, self.extreme, self.compared] * 2
        makers += [self.counted, self.busiest, self.denied, self.whether, self.both, self.alike]
        makers += [self.reversed, self.reversed, self.absent, self.absent, self.fields]
        makers += [self.chained, self.chained, self.listed, self.extreme]
        makers += [self.returning, self.returning, self.inside, self.inside]
        makers += [self.together, self.together, self.alike, self.chained, self.returning]
        makers += [self.joint, self.joint]
        rows = {}
        while len(rows) < count:
            try:
                text, answers, *lacks = self.pick(makers)()
            except IndexError:  # this world has nothing to ask so
                continue
            if answers or lacks:
                answers = sorted(map(str, answers))
                rows[text] = {"question": text, "answers": answers, "lacks": "".join(lacks)}
        return list(rows.values())

    def pick(self, among):
        return self.random.choice(list(among))

    def noun(self, kind, many=True):
        kind = "thing" if kind in self.unnamed else kind
        return plural(kind) if many else kind

    def follow(self, own, nodes, forward):
        relation, (near, far) = own["link"].split()[1], (0, 2) if forward else (2, 0)
        return frozenset(t[far] for t in self.triples if t[1] == relation and t[near] in nodes)

    def values(self, own):
        return {h: int(t) for h, r, t in self.triples if r == own["number"].split()[1]}

    def named(self, kind):
        node = self.pick(self.nodes[kind][:10])
        forms = [node] * 5 + [f"the {kind} {node}"] * (kind not in self.unnamed)
        for own in self.links:
            if own.get("within") and own["link"].split()[0] == kind and self.random.random() < 0.4:
                forms.append(f"{node}, {min(self.follow(own, [node], True))}")
        return Phrase(self.pick(forms), kind, frozenset([node]))

    def step(self, depth=None, kind=None):
        """A link, its direction, a phrase for where it starts, and the nodes that it reaches."""
        ways = [(own, forward) for own in self.links for forward in (True, True, False)]
        own, forward = self.pick(w for w in ways if kind in (None, w[0]["link"].split()[2 * w[1]]))
        start, end = own["link"].split()[:: 2 if forward else -2]
        source = self.phrase(start, self.pick([0, 0, 0, 1, 1, 2]) if depth is None else depth)
        if source.came == (own["link"], not forward) or (source.came and own.get("both")):
            raise IndexError  # `returning` asks these, since it leaves their topic out
        reached = self.follow(own, source.nodes, forward)
        return own, forward, source, Phrase("", end, reached, (own["link"], forward))

    def clauses(self, own, forward, x):
        """What can follow `which books`, and what can follow `the books`."""
        asked, relative = [], []
        for key in ("does", "done"):
            for verb in own.get(key, []):
                base, _, past, *particle = verb.split()
                base, past = (" ".join([form, *particle]) for form in (base, past))
                if forward == (key == "does"):
                    asked += [f"does {x} {base}", f"did {x} {base}", f"are {past} by {x}"]
                    relative += [f"that {x} {past}", f"{past} by {x}", f"{past} by {x}"]
                else:
                    asked += [f"{base} {x}", f"{past} {x}"]
                    relative += [f"that {base} {x}", f"that {x} is {past} by"]
        for state in own.get("is", []):
            asked += [f"is {x} {state}" if forward else f"are {state} {x}"]
            relative += (
                [f"that {x} is {state}"] if forward else [f"{state} {x}", f"that are {state} {x}"]
            )
        if own.get("within"):
            asked += [f"is {x} in", f"has {x}"] if forward else [f"are in {x}", f"does {x} have"]
            relative += [f"with {x}"] if forward else [f"in {x}", f"of {x}"] * 2
        for noun in own.get("nouns", []) if not forward else []:
            asked += [
                f"have the {noun} {x}",
                f"is {x} {self.pick(['the', 'a'])} {noun} {self.pick(_OF)}",
            ]
            relative += [f"whose {noun} is {x}", f"with the {noun} {x}"]
        return asked, relative

    def owned(self, own, forward, x):
        nouns = [form for n in own.get("nouns", []) if forward for form in (n, n, plural(n))]
        plain = not x.startswith("the ")
        return [f"the {n} of {x}" for n in nouns] + [
            self.pick([f"{x}'s {n}"] * 3 + [f"the {x} {n}"] * (" " not in x))
            for n in nouns
            if plain
        ]

    def phrase(self, kind, depth):
        if not depth:
            return self.named(kind)
        own, forward, source, end = self.step(depth - 1, kind)
        texts = [f"the {self.noun(kind)} {c}" for c in self.clauses(own, forward, source.text)[1]]
        return end._replace(text=self.pick(texts + self.owned(own, forward, source.text)))

    def question(self, own, forward, x, kind):
        who, asked = "who" if kind == "person" else "what", self.clauses(own, forward, x)[0]
        texts = [f"{wh} {c}" for c in asked for wh in (who, f"which {self.noun(kind)}")]
        texts += [f"{who} is {owned}" for owned in self.owned(own, forward, x)]
        for noun in own.get("nouns", []) if forward else []:
            texts += [f"which {noun} does {x} have", f"{x} has which {plural(noun)}"]
        for verb in own.get("done", [])[:1]:
            past, noun = verb.split()[2], self.pick(own.get("nouns", [self.noun(kind)])[:2])
            if forward:
                texts += [f"which {plural(noun)} {past} {x}", f"{x} was {past} by which {noun}"]
                texts += [f"who is the {noun} that {past} {x}", f"{x} was {past} by {who}"]
            else:
                texts += [f"{x} {past} which {self.noun(kind)}", f"{x} also {past} what"]
                texts += [f"what has the {noun} {x} {past}"] * (" " not in x)
        for verb in own.get("does", [])[:1] if forward else []:
            texts += [f"{x} {verb.split(None, 2)[2]} which {self.noun(kind)}"]
        if forward and kind in ("city", "site", "island") and "is" in own:
            texts += [f"where is {x} {own['is'][0].split()[0]}", f"where is {x}"]
        return self.pick(texts) + self.pick(["?", ""])

    def listed(self):
        own, forward, source, end = self.step()
        if self.random.random() < 0.15:
            whole = self.phrase(end.kind, self.pick([1, 2, 3]))
            return self.pick(["list {}", "{}?", "what are {}"]).format(whole.text), whole.nodes
        return self.question(own, forward, source.text, end.kind), end.nodes

    def chained(self):
        """As in `the faith of Ann's deputy's deputy`."""
        links = [own for own in self.links if "nouns" in own]
        of = self.named(self.pick(links)["link"].split()[0])
        for _ in range(self.pick([2, 3, 3])):
            own = self.pick(each for each in links if each["link"].split()[0] == of.kind)
            text = self.pick(self.owned(own, True, of.text))
            of = Phrase(text, own["link"].split()[2], self.follow(own, of.nodes, True))
        return self.pick(["what is {}?", "{}?", "what is the name of {}"]).format(of.text), of.nodes

    def returning(self):
        """There and back by one relation, as in `the books edited by the editor of X`."""
        own = self.pick(each for each in self.links if "nouns" in each and "both" not in each)
        of, (heads, _, tails) = self.named(own["link"].split()[0]), own["link"].split()
        others = self.follow(own, self.follow(own, of.nodes, True), False) - of.nodes
        middle = self.pick(self.owned(own, True, of.text))
        if self.random.random() < 0.3:
            return self.question(own, False, middle, heads), others
        clauses = [
            *self.clauses(own, False, middle)[1],
            f"{self.pick(['of', 'by', 'for'])} {middle}",
        ]
        text = f"the {self.noun(heads)} {self.pick(clauses + clauses[-1:])}"
        link = self.pick(each for each in self.links if each["link"].split()[0] == heads)
        asked = self.question(link, True, text, link["link"].split()[2])
        return asked, self.follow(link, others, True) if heads != tails else []

    def inside(self):
        """No word names the relation, as in `the largest town in X`."""
        own = self.pick(each for each in self.links if each.get("within"))
        kind, of = own["link"].split()[0], self.named(own["link"].split()[2])
        nodes = self.follow(own, of.nodes, False)
        if self.random.random() < 0.3:
            outer = self.pick(
                e for e in self.links if e.get("within") and e["link"].split()[0] == of.kind
            )
            of = self.named(outer["link"].split()[2])
            nodes = self.follow(own, self.follow(outer, of.nodes, False), False)
        if kind in self.unnamed or not nodes:
            return "", []
        asked = [(f"what are the {plural(kind)} in {of.text}", nodes)]
        asked += [(f"how many {plural(kind)} are there in {of.text}", [len(nodes)])]
        for number in self.numbers:
            if number["number"].split()[0] == kind and " " in number.get("more", ""):
                top = max(nodes, key=self.values(number).get)
                asked += [(f"what is the {number['more'].split()[1]} {kind} in {of.text}", [top])]
        return self.pick(asked)

    def measured(self, depths):
        own = self.pick(self.numbers)
        return own, self.phrase(own["number"].split()[0], self.pick(depths)), self.values(own)

    def valued(self):
        own, of, values = self.measured([0, 0, 1, 2])
        found, noun = [values[node] for node in of.nodes], self.pick(own.get("nouns", [""]))
        if noun and len(found) > 1 and "verb" not in own:
            word = self.pick(["total", "combined", "average"])
            total = sum(found) / (len(found) if word == "average" else 1)
            return f"what is the {word} {noun} of {of.text}", [round(total, 2)]
        texts = [f"what is the {noun} of {of.text}"] * bool(noun)
        texts += [f"how {own.get('how')} is {of.text}"] * ("how" in own)
        texts += [
            f"{wh} was {of.text} {own['verb']}" for wh in ("when", "in which year") if "verb" in own
        ]
        texts += [f"how many {way} {of.text}" for way in own.get("many", "").split("|") if way]
        return self.pick(texts), found

    def extreme(self):
        own, of, values = self.measured([1])
        key, best = self.pick([("more", max), ("less", min)])
        rest, noun = of.text.removeprefix(f"the {self.noun(of.kind)}"), self.noun(of.kind, False)
        if rest == of.text or self.random.random() < 0.3:
            rest, of = "", of._replace(nodes=self.nodes[of.kind])
        most = self.pick(["highest", "largest", "most"] if best is max else ["lowest", "smallest"])
        texts = [f"the {noun}{rest} with the {most} {name}" for name in own.get("nouns", [])[:1]]
        if key in own:
            adjective = own[key].split()[-1] if " " in own[key] else f"most {own[key]}"
            texts += [f"the {adjective} {noun}{rest}"] * 2
        if not of.nodes:
            return "", []
        text, top = self.pick(texts), best(of.nodes, key=values.get)
        link = self.pick(each for each in self.links if each["link"].split()[0] == of.kind)
        if self.random.random() < 0.35:
            asked = self.question(link, True, text, link["link"].split()[2])
            return asked, self.follow(link, [top], True)
        if self.random.random() < 0.25 and "nouns" in own:
            return f"what is the {own['nouns'][0]} of {text}", [values[top]]
        return f"what is {text}", [top]

    def compared(self):
        own, of, values = self.measured([0])
        who = self.pick([f"which {self.noun(of.kind)}", "who" if of.kind == "person" else "what"])
        limit = values[next(iter(of.nodes))]
        word, sign = self.pick((_BEFORE if "verb" in own else _BELOW).items())
        if "verb" in own:
            word, sign = self.pick([(word, sign), (word, sign), ("in", 0)])
            text = f"{who} were {own['verb']} {word} {limit}"
        else:
            adjective = own.get("more" if sign > 0 else "less", "").split()
            texts = [f"have a {own['nouns'][0]} {word} {limit}"] * 2
            texts += [
                f"have a {'higher' if sign > 0 else 'lower'} {own['nouns'][0]} than {of.text}"
            ]
            texts += [
                f"are {adjective[0]} than {x}" for x in (limit, of.text) if len(adjective) > 1
            ]
            text = f"{who} {self.pick(texts)}"
        return text, [n for n, value in values.items() if (value > limit) - (value < limit) == sign]

    def counted(self):
        own, forward, source, end = self.step(self.pick([0, 0, 1]))
        texts = [f"{self.noun(end.kind)} {c}" for c in self.clauses(own, forward, source.text)[0]]
        texts += [f"{plural(n)} does {source.text} have" for n in own.get("nouns", []) if forward]
        return f"how many {self.pick(texts)}", [len(end.nodes)] * bool(end.nodes)

    def busiest(self):
        own, forward, source, end = self.step(0)
        counts = Counter(n for s in self.nodes[source.kind] for n in self.follow(own, [s], forward))
        clause = self.pick(self.clauses(own, forward, f"the most {self.noun(source.kind)}")[0])
        best = [node for node, count in counts.items() if count == max(counts.values())]
        return f"which {self.noun(end.kind, False)} {clause}", best

    def denied(self):
        own, forward, source, end = self.step(0)
        first, rest = self.pick(self.clauses(own, forward, source.text)[0]).split(" ", 1)
        if first in ("is", "does", "did") or first.endswith("ed"):
            return "", []
        clause = f"are not {rest}" if first == "are" else f"do not {first} {rest}"
        return f"which {self.noun(end.kind)} {clause}", set(self.nodes[end.kind]) - end.nodes

    def whether(self):
        own, forward, source, end = self.step(0)
        other = self.pick([*sorted(end.nodes), self.pick(self.nodes[end.kind][:10])])
        texts = [f"is {other} {owned}" for owned in self.owned(own, forward, source.text)]
        clauses = self.clauses(own, forward, source.text)[0]
        texts += [f"{c} {other}" for c in clauses if c.startswith(("is ", "does ", "did "))]
        return self.pick(texts) + "?", ["yes" if other in end.nodes else "no"] * bool(end.nodes)

    def both(self):
        first = self.step(0)
        second = self.step(0, first[3].kind)
        one, two = (self.pick(self.clauses(o, f, s.text)[0]) for o, f, s, _ in (first, second))
        start, ends = f"which {self.noun(first[3].kind)} {one}", (first[3].nodes, second[3].nodes)
        if first[:2] == second[:2] and one.endswith(first[2].text):
            return f"{start} or {second[2].text}", ends[0] | ends[1]
        return f"{start} {self.pick(['and', 'and also'])} {two}", ends[0] & ends[1]

    def joint(self):
        """One relation to two names, as in `which books cite both X and Y`."""
        own = self.pick(each for each in self.links if "many" in each)
        heads = own["link"].split()[0]
        tails = sorted(self.follow(own, [self.pick(self.nodes[heads])], True))
        one, two = tails[0], tails[1]
        text = self.question(own, False, f"both {one} and {two}", heads)
        return text, self.follow(own, [one], False) & self.follow(own, [two], False)

    def alike(self):
        own = self.pick(each for each in self.links if "nouns" in each and "both" not in each)
        of, noun = self.named(own["link"].split()[0]), self.pick(own["nouns"])
        others = self.follow(own, self.follow(own, of.nodes, True), False) - of.nodes
        clauses = [f"that have the same {noun} as", f"that share {plural(noun)} with"]
        clauses += [
            f"whose {plural(noun)} also {self.pick(['work on', 'feature in', 'belong to'])}"
        ]
        for past in (verb.split()[2] for verb in own.get("done", [])[:1]):
            clauses += [f"that are {past} by the same {noun} as", f"whose {noun} also {past}"]
        if own.get("within"):
            clauses += [f"that are in the same {own['link'].split()[2]} as"] * 2
        clause = self.pick(clauses)
        link = self.pick(each for each in self.links if each["link"].split()[0] == of.kind)
        if self.random.random() < 0.5:
            start = "what are the" if clause.startswith("whose") else "which"
            return f"{start} {self.noun(of.kind)} {clause.removeprefix('that ')} {of.text}", others
        text = f"the {self.noun(of.kind)} {clause} {of.text}"
        asked = self.question(link, True, text, link["link"].split()[2])
        return asked, self.follow(link, others, True)

    def together(self):
        """The others at the tail of a relation, as in `who co-edited books with X`."""
        own = self.pick(each for each in self.links if "done" in each and "many" in each)
        heads, _, tails = own["link"].split()
        of, noun = self.named(tails), self.pick(own["nouns"][:2])
        past, things = own["done"][0].split()[2], self.pick(["", f" {self.noun(heads)}"])
        who = self.pick(["who", "who", f"which {plural(noun)}"])
        texts = [f"{who} co-{past}{things} with {of.text}", f"who is a co-{noun} of {of.text}"]
        texts += [f"{who} {past}{things} together with {of.text}"]
        texts += [f"the {noun} {min(of.nodes)} co-{past}{things} with whom"]
        texts += [f"{who} {past} the same {self.noun(heads)} as {of.text}"]
        return self.pick(texts), self.follow(
            own, self.follow(own, of.nodes, False), True
        ) - of.nodes

    def fields(self):
        of = self.named(self.pick(self.nodes))
        links = [own for own in self.links if own["link"].split()[0] == of.kind and "nouns" in own]
        one, two = self.pick(links), self.pick(links)
        text = f"what are the {one['nouns'][0]} and the {two['nouns'][0]} of {of.text}"
        return text, [*self.follow(one, of.nodes, True), *self.follow(two, of.nodes, True)] * (
            one != two
        )

    def reversed(self):
        """The topic stands at the wrong end of the relation, so the graph has no such fact."""
        own, forward, source, end = self.step(0)
        if source.kind == end.kind:
            return "", []
        # Only the relation's own word says clearly enough which way it is read.
        own = {key: words[:1] if isinstance(words, list) else words for key, words in own.items()}
        verbs = {"does", "done", "is"} & own.keys() and not own.pop("within", False)
        own.pop("nouns", None)
        text = self.question(own, forward, self.pick(self.nodes[end.kind][:10]), end.kind)
        return (text, [], "fact") if verbs and not text.startswith(("which", "where")) else ("", [])

    def absent(self):
        of = self.phrase(self.pick(self.nodes), self.pick([0, 0, 1]))
        noun, verb = self.pick(ABSENT["nouns"]), self.pick(ABSENT["verbs"])
        if noun in str(self.links) + str(self.numbers):
            return "", []
        texts = [f"what is the {noun} of {of.text}", f"who {verb} {of.text}"]
        texts += [f"which {self.noun(self.pick(self.nodes))} {verb} {of.text}"]
        number = self.pick(self.numbers)
        if of.kind != number["number"].split()[0] and " " not in of.text:
            texts += [f"what is the {self.pick(number.get('nouns', [noun]))} of {of.text}"] * 3
        return self.pick(texts), [], "relation"
