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
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def is_own_process() -> bool:
    return _claimed
