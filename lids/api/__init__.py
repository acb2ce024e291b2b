"""The Python entry points. Users reach these names through `lids` itself."""
