"""While the command's libraries load, Ctrl-C just ends it. An exception would print a trace."""

import signal
import sys
from pathlib import Path

_IS_COMMAND = Path(sys.argv[0]).stem == "taxaloom" or (
    sys.argv[0] == "-m" and "taxaloom" in sys.orig_argv[:4]
)
_IS_QUIET = _IS_COMMAND and signal.getsignal(signal.SIGINT) is signal.default_int_handler
if _IS_QUIET:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def raise_again() -> None:
    """From here on there may be something to clean up, so Ctrl-C raises `KeyboardInterrupt`."""
    if _IS_QUIET:
        signal.signal(signal.SIGINT, signal.default_int_handler)
