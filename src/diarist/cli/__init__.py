"""The `diarist` command: one module a subcommand, each imported only when it runs."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from diarist.cli import console
from diarist.core.errors import DiaristError, OptionError
from diarist.core.version import __version__

COMMANDS = {
    "app": "Transcribe and correct your recordings in the browser.",
    "transcribe": "Write down who said what.",
    "diarize": "Find who spoke when.",
    "attribute": "Put a speaker on every word of a transcript.",
    "review": "Make a page for checking and correcting a result.",
    "stats": "Count talk time, turns and interruptions.",
    "report": "Make a workbook or a page about many calls.",
    "split": "Write each speaker's audio.",
    "redact": "Remove key tones, people or stretches from audio.",
    "convert": "Convert turns or words between formats.",
    "rename": "Rename the speakers of a result or a transcript.",
    "enroll": "Introduce a person by their voice.",
    "known": "List, rename or remove known people.",
    "track": "Follow known people through a recording.",
    "link": "Give a person one label across recordings.",
    "events": "Find music, key presses and dead air.",
    "changes": "Find where the speaker or the setting changes.",
    "live": "Diarize a stream as it arrives.",
    "serve": "Run the HTTP service.",
    "score": "Compare results with references.",
    "models": "List, download and verify the models.",
    "completion": "Print a script that completes these commands in a shell.",
}
FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130


def build_app(chosen: str = "") -> App:
    """The `chosen` command has its whole docstring as its help; the others need no import."""
    app = App(
        name="diarist",
        help="Who spoke when in meetings, calls and broadcasts.\n\n"
        "Example: `diarist diarize meeting.m4a -o meeting.rttm`",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(
            f"diarist.cli.{name}:command",
            name=name,
            help=None if name == chosen else summary,
            sort_key=order,
        )
    return app


class _OneLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.report(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """The exit status."""
    logger, handler = logging.getLogger("diarist"), _OneLine()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if sys.stderr.isatty() else logging.WARNING)
    try:
        command, bound, _ = build_app(*arguments[:1]).parse_args(
            arguments, print_error=False, exit_on_error=False
        )
        return int(command(*bound.args, **bound.kwargs) or 0)
    except (CycloptsError, OptionError) as error:
        console.report(str(error))
        return BAD_USAGE
    except DiaristError as error:
        console.report(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        console.report(f"{error.filename or 'error'}: {error.strerror or error}")
    except KeyboardInterrupt:
        console.report("interrupted")
        return INTERRUPTED
    finally:
        logger.removeHandler(handler)
    return FAILED


def main() -> None:
    for name in ("SIGTERM", "SIGHUP"):  # so that these too save, and leave no partial file
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    gc.set_threshold(50_000)  # records hold no cycles, and searching them takes a third of reading
    status = run(sys.argv[1:])
    if status == INTERRUPTED:  # do not wait for a worker that is blocked on its input
        os._exit(status)
    gc.freeze()  # a last sweep of every library's objects would only delay the exit
    sys.exit(status)
