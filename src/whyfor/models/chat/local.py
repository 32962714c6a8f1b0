"""A chat model on this machine. It loads when the first reply is needed."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from whyfor.models.chat.protocol import Deliver, Prompt, Request
from whyfor.models.hardware import choose, remembered_precision
from whyfor.models.sources import DECODER, locate

if TYPE_CHECKING:
    from whyfor.models.chat.chat_model import ChatModel


class LocalGenerator:
    is_served, is_greedy = False, True

    def __init__(
        self, model: str | os.PathLike[str], flag: str, device: str, precision: str
    ) -> None:
        self._source, self._flag, self._device = locate(model, flag, (DECODER,)), flag, device
        self._precision = (
            remembered_precision(device, precision) or choose(device, precision).precision
        )
        self.name = self._source.short_name
        self._revision = self._source.revision()
        # We see the template, so no thoughts can begin unmarked.
        self.thinks: bool | None = False

    def signature(self) -> str:
        return f"{self.name}@{self._revision[:12]},{self._precision}"

    def reply_to(self, prompts: Sequence[Prompt], request: Request, deliver: Deliver) -> None:
        self._model.reply_to(prompts, request, deliver)

    @cached_property
    def _model(self) -> "ChatModel":
        from whyfor.models.chat.chat_model import ChatModel

        return ChatModel(self._source, self._flag, choose(self._device, self._precision))
