"""What the graph commands return."""

from typing import Any

from whyfor.core.results import Result
from whyfor.graph.linking import Linking
from whyfor.graph.store import Graph

_RELATIONS_PRINTED = 50


class GraphInfo(Result):
    """A graph's size, relations and sources."""

    kind = "graph-info"

    @classmethod
    def of(cls, graph: Graph) -> "GraphInfo":
        keys = ("nodes", "edges", "duplicates", "self_loops", "fingerprint", "sources")
        record = {key: graph.manifest[key] for key in keys}
        relations = sorted(graph.manifest["relations"].items(), key=lambda pair: -pair[1])
        broken = sum(source["broken"] for source in record["sources"])
        return cls(
            {"path": str(graph.path), **record, "broken": broken, "relations": dict(relations)}
        )

    def __fspath__(self) -> str:
        """What `build` returns can be passed wherever a graph's folder is asked for."""
        return self.path

    def _text(self) -> str:
        lines = [
            f"{self.path} (fingerprint {self.fingerprint})",
            f"{self.nodes:,} nodes, {self.edges:,} edges, {len(self.relations):,} relations",
            f"From {', '.join(source['name'] for source in self.sources)}",
            f"Duplicates merged: {self.duplicates:,}. Self-loops left out: {self.self_loops:,}. "
            f"Broken lines: {self.broken:,}.",
            "",
        ]
        shown = list(self.relations.items())[:_RELATIONS_PRINTED]
        lines += [f"{edges:>11,}  {name}" for name, edges in shown]
        if hidden := len(self.relations) - len(shown):
            lines.append(f"{'':11}  and {hidden:,} more; --json lists all")
        return "\n".join(lines)


class GraphLinks(Result):
    """A question's keywords, their nodes, and the best edges of each."""

    kind = "graph-link"

    @classmethod
    def of(cls, graph: Graph, question: str, linking: Linking, neighbours: int) -> "GraphLinks":
        keywords = [
            {
                "keyword": link.keyword,
                "span": [link.start, link.end],
                "node": graph.name(link.node),
                "label": graph.label(link.node),
                "degree": graph.degree(link.node),
                "neighbours": _best_edges(graph, link.node, neighbours),
            }
            for link in linking.links
        ]
        return cls({"question": question, "keywords": keywords, "unmatched": linking.unmatched})

    def _text(self) -> str:
        lines = []
        for link in self.keywords:
            named = _shown(link["node"], link["label"])
            edges = f"{link['degree']:,} edge{'s' * (link['degree'] != 1)}"
            lines.append(f'"{link["keyword"]}" is {named}, with {edges}')
            for edge in link["neighbours"]:
                far = edge["tail"] if edge["head"] == link["node"] else edge["head"]
                ends = {link["node"]: link["label"], far: edge["label"]}
                lines.append(f"    {ends[edge['head']]} -{edge['relation']}-> {ends[edge['tail']]}")
        if not self.keywords:
            lines.append("No keyword of the question is in the graph.")
        if self.unmatched:
            lines.append(f"Matched nothing: {', '.join(self.unmatched)}")
        return "\n".join(lines)


def _shown(name: str, label: str) -> str:
    return name if name.replace("_", " ") == label else f"{name} ({label})"


def _best_edges(graph: Graph, node: int, most: int) -> list[dict[str, Any]]:
    first = int(graph.offsets[node])
    return [
        {
            **dict(zip(("head", "relation", "tail"), graph.edge(node, position), strict=True)),
            "weight": float(str(graph.weights[position])),  # 0.1, not float32's 0.10000000149
            "label": graph.label(graph.neighbours[position]),
        }
        for position in range(first, first + min(most, graph.degree(node)))
    ]
