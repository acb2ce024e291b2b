"""Table in, profile out. Knows no store."""
