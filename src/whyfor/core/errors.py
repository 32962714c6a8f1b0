"""The errors whose message is written for the user."""


class WhyforError(Exception):
    """A run could not finish. The command line prints the message and exits 1.

    The message is the `fact` and then the `advice`, which may name flags. `option` is the keyword
    of the setting that would help, by which the web page points to its own field instead.
    """

    def __init__(self, fact: str = "", *, option: str | None = None, advice: str = "") -> None:
        super().__init__(f"{fact} {advice}" if advice else fact)
        self.fact, self.option, self.advice = fact, option, advice


class InputError(WhyforError, ValueError):
    """The input or a setting is at fault. The command line prints the message and exits 2."""


class Diverged(WhyforError):
    """Training gave NaN or infinity."""


OUT_OF_MEMORY = "Memory ran out. Try a smaller --model, --lora, a lower --max-length or fewer rows."


def is_out_of_memory(error: BaseException) -> bool:
    """torch's allocators raise a plain `RuntimeError`."""
    signs = ("out of memory", "DefaultCPUAllocator")
    is_torchs = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return is_torchs or isinstance(error, MemoryError)
