"""What stands out in a table: one file for each kind of finding, and the tests that they pass.

To add a kind, write a file with a `Finding` and a `find`, and list it in search.py.
"""
