"""A page as one HTML file, in which no script can run but its own."""

from __future__ import annotations

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Literal

_FOLDER = Path(__file__).parent


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def as_json(value: object) -> str:
    """Dataclasses become objects."""
    return json.dumps(value, default=vars, separators=(",", ":"))


def html_page(
    bundle: Literal["review", "app", "front"],
    data: object,
    title: str = "diarist",
    attachments: Mapping[str, bytes] | None = None,
) -> bytes:
    script = _read(f"built/{bundle}.js")
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    reach = "media-src blob:" if bundle == "review" else "media-src 'self'; connect-src 'self'"
    return (
        Template(_read("shell.html"))
        .substitute(
            policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline';"
            f" img-src data:; base-uri 'none'; form-action 'none'; {reach}",
            title=html.escape(title),
            style=_read("built/style.css"),
            data=as_json(data).replace("<", "\\u003c"),  # or a name could close its script element
            attachments="\n".join(
                f'<script id="{name}" type="text/plain">{b64encode(content).decode()}</script>'
                for name, content in (attachments or {}).items()
            ),
            script=script,
            licences=_read("built/licences.txt"),
        )
        .encode(errors="replace")
    )
