"""Joins along keys, and between names."""
