"""Sources, a reader for each format, and the one parser of cell text. It knows no store."""
