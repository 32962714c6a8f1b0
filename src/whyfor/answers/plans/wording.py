"""A plan's steps in plain words."""

from collections.abc import Sequence

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import Index
from whyfor.graph.wording import name_words, wording
from whyfor.text.words import lemma

_MOST_NAMED = 3
_AGGREGATES = {
    "count": "number of",
    "sum": "total",
    "mean": "mean",
    "max": "highest",
    "min": "lowest",
}
_COMPARISONS = {">": "over", "<": "under", ">=": "at least", "<=": "at most", "=": ""}
_TIMES = {">": "after", "<": "before", ">=": "no earlier than", "<=": "no later than", "=": ""}
_JOINS = {"and": "keep", "or": "likewise", "not": "drop"}
_TEXTS = {"contains": "contains", "starts": "starts with", "ends": "ends with"}


def labels_text(index: Index, nodes: Sequence[int]) -> str:
    labels = list(dict.fromkeys(index.graph.label(node) for node in nodes[: 10 * _MOST_NAMED]))
    more = " or others" if len(labels) > _MOST_NAMED else ""
    return " or ".join(labels[:_MOST_NAMED]) + more


def measure_text(index: Index, measure: s.Measure) -> str:
    """`salary`, `number of City nodes` or `mean price, by way of supplier`."""
    if not measure.links:
        return "number" if measure.aggregate else "name"
    *way, last = measure.links
    relation = index.relations[last >> 1]
    kinds = index.kinds_of(index.after(last, -1))
    if index.holds_values(last) and not last & 1:
        text = relation.words
    elif kinds and (relation.kind or measure.aggregate):
        text = (
            f"linked {' or '.join(map(_kind_text, kinds))} nodes"
            if measure.aggregate
            else " or ".join(map(_kind_text, kinds))
        )
    else:
        text = f"{relation.words} links to it" if last & 1 else relation.words
    if way:
        text += f" (by way of {', then '.join(_link_text(index, link) for link in way)})"
    return f"{_AGGREGATES[measure.aggregate]} {text}" if measure.aggregate else text


def step_text(index: Index, step: s.Step, before: s.Step | None = None) -> str:
    match step:
        case s.Every(types):
            return f"take {_every(index, types)}"
        case s.Named(nodes):
            return f"start from {labels_text(index, nodes)}"
        case s.OfKind(kind, declared):
            return f"keep each {_kind_text(kind)}" if declared else f"take these for '{kind}'"
        case s.Hop(link):
            topic = labels_text(index, before.nodes) if isinstance(before, s.Named) else ""
            return f"go to {_hop_text(index, link, topic)}"
        case s.Alike(link):
            return f"go to the others with the same {measure_text(index, s.Measure((link,)))}"
        case s.Match() | s.Compare() | s.Contain() | s.Has():
            return f"{_JOINS[step.join]} {_filter_text(index, step)}"
        case s.Exceed(measure, operator, types, mean):
            than = "their mean" if mean else "theirs"
            side = _comparison(index, measure, operator)
            return (
                f"take {_every(index, types)} whose {measure_text(index, measure)} is {side} {than}"
            )
        case s.Others(types):
            return f"take {_every(index, types)} but those"
        case s.Top(measure, descending, count):
            text, end = measure_text(index, measure), "highest" if descending else "lowest"
            if count is None:
                return f"sort by {text}, {end} first"
            return f"keep the {'one' if count == 1 else count} with the {end} {text}"
        case s.Show(measure, for_each):
            if not for_each and not measure.links:
                return "count them"
            return f"give the {measure_text(index, measure)}{' of each' if for_each else ''}"
    return "say whether any is left"


def plan_text(index: Index, plan: s.Plan) -> str:
    """A step that only names the kind of the nodes is left out."""
    pairs = zip(plan.steps, (None, *plan.steps), strict=False)
    return "; ".join(step_text(index, *both) for both in pairs if not isinstance(both[0], s.OfKind))


def _kind_text(kind: str) -> str:
    *rest, last = name_words(kind)
    return " ".join([*rest, lemma(last) if last.endswith("s") else last])


def _link_text(index: Index, link: s.Link) -> str:
    relation, kinds = index.relations[link >> 1], index.kinds_of(index.after(link, -1))
    return _kind_text(kinds[0]) if relation.kind and link & 1 and kinds else relation.words


def _every(index: Index, types: s.Types) -> str:
    broadest = [kind for kind, own in index.kind_types.items() if own == types]
    if kinds := broadest[:1] or index.kinds_of(types):
        return f"every {' and '.join(map(_kind_text, kinds))}"
    links = [link for link, own in index.sources.items() if own & types]
    link = max(links, key=lambda each: (not each & 1, len(index.relations[each >> 1].heads)))
    end = "at the far end of" if link & 1 else "with"
    return f"every node like those {end} '{index.relations[link >> 1].words}'"


def _hop_text(index: Index, link: s.Link, topic: str) -> str:
    said = wording(index.relations[link >> 1].name)
    if link & 1:
        kinds = index.kinds_of(index.after(link, -1))
        which = f"each {_kind_text(kinds[0])} that" if len(kinds) == 1 else "whatever"
        if said.startswith("has the ") and not topic:
            return f"{which} has one of them as its {said.removeprefix('has the ')}"
        return f"{which} {said} {topic or 'one of them'}"
    if said.startswith("has the "):
        return f"{said.removeprefix('has ')} of {topic or 'each'}"
    return f"what {topic or 'each'} {said}"


def _comparison(index: Index, measure: s.Measure, operator: str) -> str:
    is_time = measure.links and measure.aggregate != "count" and index.is_time(measure.links[-1])
    return (_TIMES if is_time else _COMPARISONS).get(operator, operator)


def _filter_text(index: Index, step: s.Filter) -> str:
    text = measure_text(index, step.measure)
    match step:
        case s.Match(measure, nodes) if len(measure.links) == 1 and not index.holds_values(
            measure.links[0]
        ):
            return _hop_text(index, measure.links[0] ^ 1, labels_text(index, nodes))
        case s.Match(_, nodes):
            return f"those whose {text} is {labels_text(index, nodes)}"
        case s.Compare(measure, operator):
            side = _comparison(index, measure, operator)
            return " ".join(f"those whose {text} is {side} {step.said}".split())
        case s.Contain(_, operator, part):
            return f"those whose {text} {_TEXTS[operator]} '{part}'"
    return f"those that have any {text}"
