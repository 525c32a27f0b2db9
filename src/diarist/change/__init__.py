"""Where the speaker or the setting changes."""
