"""The library behind `diarist app`: recordings, edits and remembered voices, in one folder."""
