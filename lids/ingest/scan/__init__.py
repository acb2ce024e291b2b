"""Turn paths into entries: each file with its IRI, its dataset and its metadata."""

from .entries import Dataset, Entry
from .scanner import ScanCache, Source, scan

__all__ = ["Dataset", "Entry", "ScanCache", "Source", "scan"]
