"""The one engine for many recordings: finding them, resuming, and sharing them among machines."""
