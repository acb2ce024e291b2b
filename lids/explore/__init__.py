"""The agent that explores a table, and writes a notebook of what it saw. See docs/explore.md."""
