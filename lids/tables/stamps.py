"""Tell that a file has not changed, without reading it."""

import os

from .sources import Place, Remote


def file_stamp(status: os.stat_result) -> str:
    # The change time shows an edit even where the modification time was put back.
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def stamp_of(place: Place) -> str:
    return place.stamp() if isinstance(place, Remote) else file_stamp(place.stat())


def size_of(place: Place) -> int:
    return place.status().size if isinstance(place, Remote) else place.stat().st_size


def without_change_time(stamp: str) -> str:
    """Return the part of a stamp that moving a file, or changing its permissions, leaves alone."""
    return "-".join(stamp.split("-")[:2])
