"""Files in, triples out: readers, the notebook abstractor, linkers and schedulers."""
