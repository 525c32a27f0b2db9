"""Rebuilds every weight that ships in the wheel."""
