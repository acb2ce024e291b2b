"""The LiDS ontology: its files, its terms and the IRIs of the things it describes."""

from pathlib import Path

SOURCE = Path(__file__).with_name("lids.ttl")
RDF_XML = Path(__file__).with_name("lids.owl")
SHAPES = Path(__file__).with_name("shapes.ttl")
