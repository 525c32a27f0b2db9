"""Transcription: a module for each step, and the recipe that joins them."""

from diarist.pipeline.transcribe.recipe import check_request, transcribe_recording

__all__ = ["check_request", "transcribe_recording"]
