"""The public functions. The command and the service are thin shells over them."""
