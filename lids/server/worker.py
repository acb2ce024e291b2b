"""A process that calls the functions it is sent, one at a time. Only the server speaks to it."""

import math
import os
import pickle
import resource
import signal
import struct
import traceback
from http import HTTPStatus
from importlib import import_module

from ..errors import LidsError
from .limits import RefusedError

READY, LENGTH = b"!", struct.Struct("<Q")
_GRACE_SECONDS = 3


def main() -> None:
    jobs, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not end up in a reply
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    import_module(f"{__package__}.answers")  # now, so that no query's time is spent on it
    replies.write(READY)
    replies.flush()
    while jobs.peek(1):
        seconds, function, arguments = pickle.load(jobs)
        # The server enforces the limit; the alarm ends a runaway whose server was killed.
        signal.alarm(math.ceil(seconds) + _GRACE_SECONDS)
        try:
            outcome = function(*arguments)
        except RefusedError as error:
            outcome = error
        except LidsError as error:
            outcome = RefusedError(HTTPStatus.BAD_REQUEST, str(error))
        except Exception:  # noqa: BLE001 - it is reported, and the next job may well succeed
            traceback.print_exc()
            outcome = RefusedError(HTTPStatus.INTERNAL_SERVER_ERROR, "See the server's log.")
        reply = pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)
        signal.alarm(0)
        replies.write(LENGTH.pack(len(reply)))
        replies.write(reply)
        replies.flush()
        del outcome, reply


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    main()
