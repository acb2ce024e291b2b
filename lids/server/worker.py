"""A process that calls the functions it is sent, one at a time. Only the server speaks to it."""

import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from contextlib import suppress
from http import HTTPStatus
from importlib import import_module

import psutil

from ..errors import LidsError
from .limits import RefusedError

NUMBER = struct.Struct("<Q")  # first its process id, and then the length before each reply
_WATCH_SECONDS = 1


def main(server: int) -> None:
    jobs, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not end up in a reply
    with suppress(ImportError):  # where there are core dumps, one would hold the graph's data
        resource = import_module("resource")
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_end_with, args=[server], daemon=True).start()
    import_module(f"{__package__}.answers")  # now, so that no query's time is spent on it
    replies.write(NUMBER.pack(os.getpid()))
    replies.flush()
    while jobs.peek(1):
        function, arguments = pickle.load(jobs)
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
        replies.write(NUMBER.pack(len(reply)))
        replies.write(reply)
        replies.flush()
        del outcome, reply


def _end_with(server: int) -> None:
    """The server enforces the limits; this ends a runaway whose server was killed."""
    with suppress(psutil.Error):
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers
    with suppress(OSError):  # the server has gone, and the pipe with it
        main(int(sys.argv[1]))
    os._exit(0)  # nothing is left to flush, or it cannot be
