"""Databases with known keys: made up, or made from clean ones by what happens to real data."""
