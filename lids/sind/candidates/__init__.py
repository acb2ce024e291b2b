"""The pairs of columns that may be inclusions, and their verification."""
