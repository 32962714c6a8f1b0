"""Base models that ship the chat template of their tuned siblings, as Qwen's do."""

from whyfor.models.sources import ModelSource

_END_OF_TURN = "<|im_end|>"


def has_unlearnt_template(source: ModelSource) -> bool:
    """Whether its template ends a turn with a token that none of its files says ends a text.

    Only ChatML is judged so. Gemma 2's chat models learnt an end of turn that they do not list.
    """
    tokenizer = source.stated("tokenizer_config.json")
    if _END_OF_TURN in str(tokenizer.get("eos_token")):
        return False
    file = source.optional_file("chat_template.jinja")
    template = file.read_text("utf-8") if file else str(tokenizer.get("chat_template"))
    if _END_OF_TURN not in template:
        return False
    added = [
        token | {"id": int(number)}
        for number, token in tokenizer.get("added_tokens_decoder", {}).items()
    ] or source.stated("tokenizer.json").get("added_tokens", ())  # megabytes, so only if need be
    turn_ends = {token["id"] for token in added if token["content"] == _END_OF_TURN}
    config = source.config()
    stating = (source.stated("generation_config.json"), config, config.get("text_config") or {})
    ends = [each.get("eos_token_id") for each in stating]
    listed = {token for end in ends for token in (end if isinstance(end, list) else [end])}
    return bool(turn_ends) and not turn_ends & listed
