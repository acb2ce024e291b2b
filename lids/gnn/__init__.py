"""Recommend how to prepare a table, from what the graph says of it."""
