"""OpenAI's transcription API, so that its clients need only another base URL."""
