"""Apply preparation to rows: the recommended operations, and `Preparer`."""
