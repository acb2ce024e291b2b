"""The signals by which this system asks a process to end."""

import signal
from collections.abc import Callable

# Windows has no hang-up, and alone has Ctrl-Break.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def handle_endings(handler: Callable[[], object]) -> None:
    for name in _NAMES:
        if ending := getattr(signal, name, None):
            is_under_nohup = name == "SIGHUP" and signal.getsignal(ending) is signal.SIG_IGN
            if not is_under_nohup:
                signal.signal(ending, lambda *_: handler())
