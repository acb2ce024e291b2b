"""How typos are made, estimated and told from other values."""
