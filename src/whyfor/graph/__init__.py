"""Knowledge graphs: import one, describe it, and link a question to it."""

from typing import TYPE_CHECKING

from whyfor.graph.run import build, info, link

if TYPE_CHECKING:
    from whyfor.graph.store import Graph
else:

    def __getattr__(name: str) -> type:
        """`Graph` loads NumPy, which `whyfor --help` must not wait for."""
        if name != "Graph":
            raise AttributeError(f"module 'whyfor.graph' has no attribute {name!r}")
        from whyfor.graph.store import Graph

        return Graph


__all__ = ["Graph", "build", "info", "link"]
