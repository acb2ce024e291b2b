"""What a graph says of a table and its columns, and their typed rows."""
