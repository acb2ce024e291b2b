"""The profiler's three models: word vectors, entities and column embeddings (CoLR).

Importing this package loads neither torch nor spaCy. Each model is read when it is first used.
"""

from .bundle import Encoders, load_encoders

__all__ = ["Encoders", "load_encoders"]
