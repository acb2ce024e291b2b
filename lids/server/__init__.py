"""The SPARQL endpoint and the pages. See docs/serve.md.

One process speaks HTTP, and never runs a query. Workers do, so that any query can be killed.
"""
