"""What is wrong with a table: the checks, the rules that they discover, the report and repairs."""
