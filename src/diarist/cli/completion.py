"""`diarist completion`"""

from __future__ import annotations

from typing import Literal

from diarist.cli import build_app
from diarist.cli.console import emit


def command(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script that completes diarist's commands and options.

    Example: `diarist completion bash > ~/.local/share/bash-completion/completions/diarist`

    Parameters
    ----------
    shell
        The shell that will read it.
    """
    emit(build_app().generate_completion(shell=shell))
