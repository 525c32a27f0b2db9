"""What is sounding: speech, overlap, music, tones and dead air."""
