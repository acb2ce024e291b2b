"""Primary and foreign keys: found, stated and exported."""
