"""Inclusion dependencies despite typos, keys, and joins along them. See docs/keys.md."""
