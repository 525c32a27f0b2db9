"""A recording in, a result out: what surrounds every method."""
