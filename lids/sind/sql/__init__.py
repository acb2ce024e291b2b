"""A database's tables and keys as SQL that runs, and that takes the database's rows."""
