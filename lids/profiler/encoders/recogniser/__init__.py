"""Run the entity pipeline that `lids train` writes in numpy, since spaCy is slow to import.

The pipeline's files are spaCy's own, and the tests check each stage against spaCy.
"""

from .network import Recogniser

__all__ = ["Recogniser"]
