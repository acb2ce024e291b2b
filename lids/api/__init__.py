"""The Python doors. Users reach these names through `lids` itself."""
