"""Tuning that holds for a whole process, and so is only for one that whyfor has to itself."""

import atexit
import gc

_claimed = False


def claim_process() -> None:
    """For the command line and our workers. A library call never makes this claim."""
    global _claimed
    _claimed = True
    # Torch, Transformers and a large file make millions of objects that all live to the end.
    # Searching them for cycles, again and again and at exit, costs seconds.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Once it has freed so large a block, glibc stops handing each batch's arrays back to the
    # system, which costs a page fault for every 4 kB of the next.
    bytes(2**24)


def is_own_process() -> bool:
    return _claimed
