"""What we talk about: turns, events, words, spans, options, units and errors."""
