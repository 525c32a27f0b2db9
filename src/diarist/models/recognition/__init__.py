"""Speech recognisers. Nothing heavy is imported until one is loaded."""

from diarist.models.recognition.languages import check_language
from diarist.models.recognition.loading import DEFAULT_MODEL, load_recogniser
from diarist.models.recognition.protocol import Recogniser

__all__ = ["DEFAULT_MODEL", "Recogniser", "check_language", "load_recogniser"]
