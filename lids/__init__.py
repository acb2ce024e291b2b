"""LiDS: one knowledge graph from a pile of tables and notebooks."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use, so `import lids` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
