"""LiDS: one knowledge graph from a pile of tables and notebooks."""
