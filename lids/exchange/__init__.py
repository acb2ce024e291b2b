"""Write a graph to a file that other programs read, and read such a file back."""
