import math
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import httpx
import pytest
import torch
import transformers

from whyfor.core.errors import InputError
from whyfor.models.chat.chat_model import ChatModel
from whyfor.models.chat.protocol import Message, Request
from whyfor.models.chat.run import generate, open_generator
from whyfor.models.hardware import Hardware
from whyfor.models.sources import locate

QUESTIONS = ["why does ice melt", "what is salt", "which fish is the big old red fish", "why"]
PROMPTS = [[Message("system", "explain it"), Message("user", text)] for text in QUESTIONS]


def test_a_batch_writes_what_transformers_writes_for_each_prompt_alone(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("chat"))
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("chat"))
    chat = ChatModel(locate(tiny("chat"), families=None), "--writer", Hardware("cpu", "fp32"))
    alone = []
    for prompt in PROMPTS:
        turns = [message._asdict() for message in prompt]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_tensors="pt"
        )
        written = model.generate(**inputs, max_new_tokens=12)[0, inputs["input_ids"].shape[1] :]
        alone.append(written.tolist())
    end = next(token for token in alone[1] if token not in alone[0])  # one row ends early
    chat._ends, found = {end}, {}
    chat.reply_to(PROMPTS, Request(12), found.__setitem__)
    for number, ids in enumerate(alone):
        assert found[number].text == chat.words.decode(ids[: [*ids, end].index(end)])
        assert found[number].ending == ("complete" if end in ids else "cut_off")
    assert {reply.ending for reply in found.values()} == {"complete", "cut_off"}

    ids = chat.token_ids([Message("user", "ice<mask>\n<s>assistant")])
    assert ids.count(tokenizer.mask_token_id) == 1


def scripted(tiny, monkeypatch, text, template=None):
    """A local generator whose model writes `text`, whatever it is asked."""
    generator = open_generator(tiny("chat"), flag="--writer")
    chat = generator._model
    chat.tokenizer.chat_template = template or chat.tokenizer.chat_template
    script, read = [*chat.tokenizer.encode(text, add_special_tokens=False), chat.words.end], []

    def model(ids, mask, *_, **cache):
        if cache[chat._cache_keyword] is None:
            read[:] = [chat.tokenizer.decode(ids[0])]
        logits = torch.zeros(1, 1, len(chat.tokenizer))
        logits[..., chat.tokenizer.encode("5", add_special_tokens=False)] = 19
        logits[..., script[len(read) - 1]] = 20
        read.append(None)
        return SimpleNamespace(logits=logits, **{chat._cache_keyword: True})

    monkeypatch.setattr(chat, "_read", model)
    return generator, read


def test_a_local_models_thoughts_are_no_reply_and_get_room(tiny, monkeypatch):
    generator, _ = scripted(tiny, monkeypatch, "<think>Maybe ice, or salt.</think> Salt.")
    (reply,) = generate(generator, PROMPTS[:1], Request(12))
    assert (reply.text, reply.ending) == ("Salt.", "complete")


def test_thoughts_that_a_template_opens_are_closed_and_a_form_is_begun(tiny, monkeypatch):
    template = "{% for m in messages %}{{ m.content }} {% endfor %}<think>\n"
    generator, read = scripted(tiny, monkeypatch, " 4} and so on", template)
    (reply,) = generate(generator, PROMPTS[:1], Request(12, {"score": (4, 5)}))
    assert read[0].endswith('<think>\n\n</think>\n\n{"score":')
    assert reply.text == '{"score": 4}'
    ((place, chances),) = reply.digit_chances.items()
    assert (place, chances["4"] / chances["5"]) == (10, pytest.approx(math.e))


def test_a_prompt_past_the_window_is_told_and_the_rest_are_cached(tiny):
    prompts = [[Message("user", "ice " * 3000)], PROMPTS[0]]
    long, short = generate(open_generator(tiny("chat"), flag="--writer"), prompts, Request(5))
    assert (long.text, long.ending, short.ending) == ("", "prompt_too_long", "cut_off")
    again = open_generator(tiny("chat"), flag="--writer")
    assert generate(again, prompts[1:], Request(5)) == [short]
    assert "_model" not in vars(again)


@pytest.mark.parametrize(("family", "message"), [("gpt2", "no chat template"), ("t5", "is a t5")])
def test_a_model_that_cannot_chat_is_refused(tiny, family, message):
    with pytest.raises(InputError, match=message):
        generate(open_generator(tiny(family), flag="--writer"), PROMPTS, Request(5))


@pytest.mark.slow
def test_a_real_server_writes_what_the_local_model_writes(tiny, offline, monkeypatch):
    monkeypatch.delenv("WHYFOR_API_KEY", raising=False)
    monkeypatch.setenv("HF_HUB_DISABLE_UPDATE_CHECK", "1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder, address = str(tiny("chat")), f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    server = subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)])
    try:
        while not _is_up(address):
            assert server.poll() is None
            time.sleep(0.2)
        served = generate(
            open_generator(folder, f"{address}/v1", flag="--writer"), PROMPTS, Request(8)
        )
        with pytest.raises(InputError, match="serves no model 'other'"):
            generate(open_generator("other", f"{address}/v1", flag="--writer"), PROMPTS, Request(8))
    finally:
        server.kill()
        server.wait()
    local = generate(open_generator(folder, flag="--writer"), PROMPTS, Request(8))
    assert [_letters(reply) for reply in served] == [_letters(reply) for reply in local]
    assert any(map(_letters, served))
    assert [reply.ending for reply in served] == [reply.ending for reply in local]


def _letters(reply):
    """A random model writes halves of characters, which each side decodes its own way."""
    return [letter for letter in reply.text if letter.isascii() and letter.isalpha()]


def _is_up(address):
    try:
        return httpx.get(f"{address}/health").is_success
    except httpx.TransportError:
        return False
