"""The features by which plans are ranked, beyond those of their single moves.

A feature is a string, and its weight is fitted. One that starts with `~` is about one graph.
"""

from collections.abc import Mapping, Sequence

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.drafts import COLUMNS, Draft, Way
from whyfor.answers.plans.index import members
from whyfor.answers.plans.moves import Move, Parts
from whyfor.answers.plans.question import Operator, Question, Span, covered
from whyfor.answers.plans.vocabulary import Term

_JOINING = ("and", ",", "?", ".", "along", "together", "well", "each")
_ASKING = ("who", "whom", "where", "when", "how", "which", "what", "why")
_INSIDE = ("in", "within", "on", "at")
_TIMES = ("times", "often")
_MISFITS = (("when", "nodes"), ("where", "time"), ("where", "number"))


def of_way(parts: Parts, move: Move, way: Way) -> list[str]:
    index, sort, path = parts.index, move.sort, way.path
    features = [f"way {sort} {way.note} {index.is_tables}", f"way {way.note}"] if way.note else []
    if path and sort == "hop" and not move.mask & parts.question.content:
        features.append("silent before a frame word")
    if move.counts:
        return [*features, f"way counts {len(path)}"]
    if path:
        shape = "".join("1" if index.cover(link)[1] else "n" for link in path)
        features += [f"silent {sort} {index.is_tables}", f"silent {len(path)}"]
        features.append(f"silent {'kind' if sort == 'kind' else 'other'} {shape}")
    for link in path:
        least, most = sorted(int(index.cover(own)[0] * 2.9) for own in (link, link ^ 1))
        features += ["silent hop", f"silent covers {least} {most}"]
        features += ["silent but said"] * (link >> 1 in parts.said)
        features += ["silent outnumbered"] * index.is_outnumbered(link)
        features += ["silent in"] * (link & ~1 in index.containing)
        features.append(f"~silent {link & 1}~{index.relations[link >> 1].name}")
    return features


def of_place(
    parts: Parts,
    last: Move | None,
    anchor: Span | None,
    move: Move,
    way: str,
    between: int,
    crosses: bool,
) -> list[str] | None:
    """How a move's words stand to those of the nodes that it applies to, if English allows it.

    Between the two are `between` words that the plan has not used, and some that it has if the
    move `crosses` them. `way` is `silent`, the way's note, or empty.
    """
    question, span, step = parts.question, move.span, move.steps[0]
    sort = f"{move.sort} count" if move.counts else move.sort
    if move.sort == "kind":
        sort = "role" if move.naming else "kind by way" if way == "silent" else sort
    features = [f"after {last.sort if last else 'start'} {sort}"]
    if last and last.sort in COLUMNS:
        gap = span.gap(last.span) & ~covered(own for own in question.names if own.mention.nodes)
        joined = any(question.lower(place) in _JOINING for place in members(gap))
        if last.sort == move.sort == "show" and (not joined or last.steps == move.steps):
            return None
        features.append(f"columns joined {joined} {sort}")
        if any(question.lower(place) in "?." for place in members(gap)):
            features.append(f"columns of two sentences {sort}")
        features += ["columns out of order"] * (last.sort == sort and span.first < last.span.first)
    if last and isinstance(last.steps[0], s.Filter) and isinstance(step, s.Filter) and sort == "or":
        is_same = last.steps[0].measure.links == step.measure.links
        features.append(f"or of one relation {is_same} {'or or' in move.features}")
    is_graded = move.sort == "top" and isinstance(span, Operator) and span.adjective
    if is_graded and (question.content & ~move.mask) >> span.last + 1 & 1:
        # In `the largest town`, the next word says what is ranked.
        is_ranked = bool(anchor and anchor.first - span.last in (1, 2))
        following = (own for own in parts.namings if own.first == span.last + 1)
        is_kind = any(own.term.kind and own.is_whole for own in following)
        if is_kind and not is_ranked and move.mask == span.mask and not move.counts:
            return None
        features.append(f"top before its noun {is_ranked}")
    is_owned = question.lower(span.first - 1) == "'s" and parts.named << 2 >> span.first & 1
    if anchor is None:
        return None if is_owned and sort == "hop" else features
    side, apart = "left" if span.first < anchor.first else "right", anchor.gap(span).bit_count()
    if move.sort == "or" and (side == "left" or (crosses and move.is_second)):
        return None
    is_denied = isinstance(step, s.Filter) and step.join == "not"
    if way == "rows" and not (is_denied or any(word.lower == "both" for word in question.words)):
        return None  # Any other filter gives the same before the rows are grouped.
    if last and last.sort == "not" and sort == "filter" and last.span.last + 1 == span.first:
        return None  # The `not` is this filter's own.
    is_inside = any(question.lower(place) in _INSIDE for place in members(anchor.gap(span)))
    if way == "among" and is_inside and last and last.sort == "named":
        return None  # `Is Corve in Tarsia` does not ask whether the two are one.
    if way == "within" and (side == "left" or between):
        return None
    if side == "right" and between and is_owned:
        return None  # In `Ann's deputy's town`, the town is not Ann's.
    if sort == "role" and not (last and _is_role_of(question, move, last, between)):
        return None
    cue = question.cue(span.last + 1 if side == "left" else span.first - 1) if apart else "touches"
    features += [f"place {sort} {side} {between}", f"place {sort} {side} {crosses} {cue}"]
    features.append(f"between {between}")
    if sort in ("hop", "kind by way") and question.lower(anchor.first - 1) in ("which", "what"):
        noun = question.words[anchor.last]
        is_noun = noun.light == "thing" or noun.lemma.endswith(("er", "or"))
        features.append(f"leaves what is asked {is_noun}")
    if last and last.sort == "named":
        is_tested = bool(question.with_role("whether")) and apart == 1 and cue in ("a", "an")
        if isinstance(step, s.OfKind) and step.declared and is_tested != (way == "tested"):
            return None
        if sort == "kind":
            word = question.words[span.last]
            features.append(f"kind of name {word.lemma == word.lower} {apart < 2}")
    if move.naming and isinstance(step, s.Hop) and sort == "hop":
        read = parts.reading(move.naming, anchor, step.link)
        features += read
        is_reversed = last is not None and last.steps == (s.Hop(step.link ^ 1),)
        is_compound = side == "left" or (span.mask | anchor.mask).bit_count() == 2
        if is_reversed and is_compound and not apart:
            return None  # `religious belief` is one hop, and not there and back
        if way == "lacking":
            is_slight = last is not None and "name is plain False True" in last.features
            if between or "read False" in read or apart > 2 or is_slight:
                return None
            features += ["lacking before a word"] * (question.cue(anchor.last + 1) == "word")
    return features


def _is_role_of(question: Question, role: Move, last: Move, between: int) -> bool:
    """Whether a relation's noun only says what the nodes are, as in `which editors edited`."""
    assert role.naming
    if last.sort == "named":
        return role.span.last + 1 == last.span.first
    gap = {question.lower(place) for place in members(role.span.gap(last.span))}
    is_owned = last.sort == "hop" and not gap.isdisjoint(("'s", "of"))
    link = role.naming.term.links[0] ^ role.naming.is_head
    return s.hops_of(last.steps[0])[-1:] == (link,) and not (between or is_owned)


def may_deny(parts: Parts, draft: Draft, denial: Move) -> bool:
    """Taking the others denies every filter so far, so each must be in the clause of `not`."""
    for _, move, _ in draft.history():
        gap = [parts.question.lower(place) for place in members(move.span.gap(denial.span))]
        is_parted, is_before = "and" in gap or "but" in gap, move.span.first < denial.span.first
        is_outside = {"filter": is_before or is_parted, "named": is_before and is_parted}
        if is_outside.get(move.sort):
            return False
    return True


def of_skipping(parts: Parts, place: int) -> list[str]:
    question, word, bit = parts.question, parts.question.words[place], 1 << place
    features = [f"skip {word.light or 'substance'}", f"skip '{word.lemma}'", f"~skip~{word.lemma}"]
    named = [own for own in parts.relations if own.mask & bit]
    if word.light == "frame":
        features += ["skip frame term"] * any(own.is_whole for own in named)
        features += ["skip quoted"] * bool(covered(question.quotes) & bit)
    else:
        roles = {own.role for own in question.operators if own.mask & bit}
        features += [f"skip role {role}" for role in sorted(roles)]
        features += ["skip name"] * word.is_name
        features += ["skip term"] * any(own.level.is_strong for own in named)
        kinds = (own for own in parts.namings if own.term.kind and own.mask & bit)
        features += ["skip kind"] * any(own.level.is_strong for own in kinds)
    features += ["skip what is asked"] * (parts.needed >> place & 1)
    if any(name.mask & bit and name.mention.how == "exact" for name in question.names):
        features.append(f"skip a label {word.light}")
    if covered(question.numbers) & bit:
        features.append(f"skip number {word.lower == 'one'}")
    return features


def echo_of(parts: Parts, echoes: Mapping[Term, int], move: Move, way: Way) -> int:
    """The words that name the kinds and the relations that a move passes."""
    step, index = move.steps[0], parts.index
    measured = step.measure.links if isinstance(step, s.Measuring) else ()
    relations = {link >> 1 for link in (*way.path, *s.hops_of(step), *measured)}
    passed = [way.types, max(move.hosts, 0)]
    passed += [index.sources[link] & index.declared for link in way.path]
    echo = 0
    for term, mask in echoes.items():
        if term.kind:
            # Of a set of employees, `engineers` says something new.
            is_passed = any(types and not types & ~term.types for types in passed)
        else:
            relation = term.links[0] >> 1
            is_label = index.relations[relation].role == "label" and term.types & move.hosts
            is_passed = relation in relations or bool(move.name and is_label)
        echo |= mask if is_passed else 0
    return echo


def of_ending(parts: Parts, draft: Draft, moves: Sequence[Move]) -> list[str] | None:
    """The features of a plan as a whole. It is `None` if it is no answer, or a twin."""
    question, index, at = parts.question, parts.index, draft.position
    columns = [move for move in moves if move.sort in COLUMNS]
    shown = [move for move in columns if move.sort == "show"]
    links = s.shown_links(shown[0].steps) if shown and len(columns) == 1 else ()
    if shown and at.types & index.values:
        return None
    if at.last == "group" or (links and not index.holds_values(links[-1])):
        return None
    answer: str = columns[-1].sort if columns else "values" if at.types & index.values else "nodes"
    if links:
        answer = "time" if index.is_time(links[-1]) else index.relations[links[-1] >> 1].type
    asks = next((word.lower for word in question.words if word.lower in _ASKING), "$")
    asks = "is" if question.with_role("whether") else asks
    is_figure = answer == "total" and "count all" not in columns[-1].features
    if (question.lower(0), answer) in _MISFITS or (question.lower(0) == "who" and is_figure):
        return None
    is_spread = links and not all(index.cover(link)[1] for link in draft.way.path)
    if is_spread and (question.lower(0), question.lower(1)) == ("how", "much"):
        return None  # One amount is asked for, and not one for each of her orders.
    counts_times = any(own.phrase.endswith(_TIMES) for own in question.with_role("count"))
    if counts_times and answer == "total" and at.came and index.cover(at.came[-1])[1]:
        return None  # Many visits may lead to one vet, so the vets are not the times.
    features = [f"asks {asks} {answer}", f"ends {at.last} {min(len(columns), 3)}"]
    has_each = any(move.sort == "each" for move in columns)
    features.append(f"each {bool(question.with_role('each'))} {has_each}")
    if answer == "nodes" or any(move.steps == (s.Show(s.Measure()),) for move in shown):
        features += ["answer unlabelled"] * bool(at.types & index.unlabelled)
        if asks in ("who", "whom") and (fits := parts.vocabulary.fits("person")):
            own = max(fits.get(bit, 0) for bit in members(at.types))
            features.append(f"asks who of a person {own > 0.6 * max(fits.values())}")
    if draft.head and (shown or not columns):
        focus = shown[0].span if shown else draft.head
        earlier = min((draft.mask & question.content & (1 << focus.first) - 1).bit_count(), 2)
        own_focus = f"focus {bool(shown)} {earlier}"
        features += [own_focus, f"{own_focus} {question.cue(focus.first - 1)}"]
    if at.extent != "some":
        features.append(f"bare {moves[0].sort}")
    elif moves[0].sort == "named" and all(move.sort in ("filter", "kind") for move in moves[1:]):
        # A filter on one name can only give that name back.
        features += ["bare named"] * (not at.came)
    if draft.before and draft.before.position.extent == "name":
        features += ["bare count of a name"] * ("count all" in moves[-1].features)
    return features
