"""Everything diarist raises on purpose. Each message is one line that names its subject."""

from importlib.util import find_spec


class DiaristError(Exception):
    """The root of every error that a user can cause or cure."""


class AudioError(DiaristError):
    """A recording is missing, damaged, or not audio."""


class TooLongError(AudioError):
    """A recording is past the limit on length."""


class KnownSpeakerError(DiaristError):
    """A name, a clip or a folder of known speakers cannot be used."""


class FormatError(DiaristError):
    """A file of turns cannot be understood."""


class ModelError(DiaristError):
    """A model is damaged or does not fit its job."""


class ModelUnavailableError(ModelError):
    """A model is not on this machine and cannot be downloaded now."""


class OptionError(DiaristError, ValueError):
    """An option is out of range, or cannot be met by this recording."""


class OutputError(DiaristError):
    """A result cannot be written, or must not be."""


def require_extra(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise DiaristError(
            f'this needs {module}: install diarist again with its extra, as ".[{extra}]"'
        )
