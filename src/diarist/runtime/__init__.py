"""How work runs: threads, progress, arrays that spill, and atomic writes."""
