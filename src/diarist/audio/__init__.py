"""What is in a recording: any file, stream or array, as 16 kHz channels."""

from diarist.audio.recording import Recording, Source, load_recording, read_samples

__all__ = ["Recording", "Source", "load_recording", "read_samples"]
