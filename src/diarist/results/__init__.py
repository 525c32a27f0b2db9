"""What the user holds: a `Diarization` and a `Transcript`."""
