"""Which parts of a recording belong together."""
