"""What to make of a result: scores, statistics, transcripts and audio by speaker."""
