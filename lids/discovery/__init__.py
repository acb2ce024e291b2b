"""Find tables that are like a given one, that join it, or that some words describe."""
