"""What stands out in a table, and the tests that it has to pass."""
