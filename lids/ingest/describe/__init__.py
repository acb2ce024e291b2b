"""Write down as triples what the scan, the profiler and the abstractor found."""
