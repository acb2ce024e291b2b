"""Settings for a process that is all LiDS's own. A program that imports LiDS keeps its own."""

import ctypes
import gc
import os
import sys

_ENVIRONMENT = {
    "MIMALLOC_PURGE_DELAY": "2000",  # Arrow's allocator, in milliseconds
    "OPENBLAS_THREAD_TIMEOUT": "20",  # or its idle threads spin for 2^26 cycles
}
# glibc's M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD and M_ARENA_MAX, since each arena hoards
_MALLOC_OPTIONS = {-1: 128 << 20, -2: 64 << 20, -3: 32 << 20, -8: max(os.cpu_count() or 0, 2)}


def tune_process() -> None:
    gc.set_threshold(100_000)  # an ingest makes many small objects that all stay alive
    # Both allocators would hand each block of rows back to the system, and pay for its pages again.
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in _MALLOC_OPTIONS.items():
            mallopt(option, size)
