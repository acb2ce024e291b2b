"""Aggregation along keys, with nothing from the future."""
