"""faster-whisper's batched pipeline with word times, at its defaults, on two threads.

Run by the Python that has it: `python faster_whisper_peer.py MODEL_FOLDER OUT_FOLDER AUDIO...`.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

if __name__ == "__main__":
    model, folder, *paths = sys.argv[1:]
    pipeline = BatchedInferencePipeline(WhisperModel(model, compute_type="int8", cpu_threads=2))
    for path in map(Path, paths):
        segments, _ = pipeline.transcribe(str(path), word_timestamps=True)
        document = {"segments": [asdict(segment) for segment in segments]}
        Path(folder, f"{path.stem}.json").write_text(json.dumps(document, default=float))
