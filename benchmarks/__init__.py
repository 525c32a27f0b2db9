"""Every figure in the docs, each from one command."""
