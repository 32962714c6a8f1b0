"""The options of a writer, which `ask`, `evaluate` and `serve` share."""

from functools import partial
from typing import Annotated

from whyfor.core.options import Option, PathName
from whyfor.core.settings import Settings

writing = partial(Option, panel="Writer")


class WriterOptions(Settings):
    """All but the writer's name, of which `serve` takes several."""

    writer_url: Annotated[
        str | None,
        writing("Its OpenAI-compatible server. A key goes in WHYFOR_API_KEY.", metavar="URL"),
    ] = None
    writer_timeout: Annotated[
        float, writing("Seconds to wait for the server's reply.", is_positive=True)
    ] = 120.0
    writer_concurrency: Annotated[int, writing("How many requests to send at a time.", least=1)] = 4
    keep_unsupported: Annotated[
        bool, writing("Give the writer's whole text, with what the facts do not support marked.")
    ] = False
    min_relevance: Annotated[float, writing("Leave out facts less relevant than this.", most=1)] = (
        0.5
    )
    relevance_model: Annotated[
        PathName | None,
        writing("A sentence encoder, by name or folder. The default is all-MiniLM-L6-v2."),
    ] = None
    support_model: Annotated[
        PathName | None,
        writing("The entailment model that checks sentences. The default is a DeBERTa-v3-base."),
    ] = None
