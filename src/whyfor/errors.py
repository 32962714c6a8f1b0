"""The errors whose message is written for the user."""


class WhyforError(Exception):
    """A run could not finish. The command line prints the message and exits 1."""


class InputError(WhyforError, ValueError):
    """The input or a setting is at fault. The command line prints the message and exits 2."""


class Diverged(WhyforError):
    """Training gave NaN or infinity."""
