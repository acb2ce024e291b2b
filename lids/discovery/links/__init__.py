"""The column linker, and the index that it keeps."""
