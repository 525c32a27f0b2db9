"""Many recordings in one run: finding them, resuming, and sharing them among machines."""
