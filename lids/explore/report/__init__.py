"""The notebook and the page that an exploration is written as."""
