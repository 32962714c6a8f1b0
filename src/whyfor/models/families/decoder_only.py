"""Any causal language model. `Decoder` calls it whole, so one family serves them all."""

from typing import Any, ClassVar

from whyfor.models.families.family import Family


class DecoderOnly(Family):
    name, title = "decoder-only", "a decoder-only model"
    short_names: ClassVar = {"gpt2": "openai-community/gpt2", "distilgpt2": "distilbert/distilgpt2"}

    def adapter_options(self, model: Any) -> dict[str, Any]:
        return {"target_modules": "all-linear", "fan_in_fan_out": model.config.model_type == "gpt2"}
