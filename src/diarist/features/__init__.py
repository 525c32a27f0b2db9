"""What a recording sounds like, frame by frame."""
