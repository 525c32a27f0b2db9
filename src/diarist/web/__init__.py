"""The HTTP service: a thin shell over the public functions. It needs the `serve` extra."""
