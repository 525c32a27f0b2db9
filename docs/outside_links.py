"""MkDocs hooks: the README is the front page, and a file linked outside `docs/` becomes a page.

So the same links work in the repository and on the site, and MkDocs checks them all.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parent.parent
LINK = re.compile(r"(?<=\]\()(?![a-z]+:|#)[^)#]+")


def _page_of(path):
    if path == "README.md":
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"repository/{path.lstrip('.').removesuffix('.md')}.md"


def _relinked(text, path, wanted):
    def on_site(link):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[0]))
        if not target.startswith("docs/") and (ROOT / target).exists() and target not in wanted:
            wanted.append(target)
        return posixpath.relpath(_page_of(target), posixpath.dirname(_page_of(path)) or ".")

    return LINK.sub(on_site, text)


def on_files(files, config):
    wanted = ["README.md"]
    for page in files.documentation_pages():
        page.content_string = _relinked(page.content_string, f"docs/{page.src_uri}", wanted)
    for path in wanted:
        if (place := ROOT / path).is_dir():
            text = f"# `{path}`\n\n" + "".join(f"- `{p.name}`\n" for p in sorted(place.glob("*.*")))
        elif place.suffix == ".md":
            text = _relinked(place.read_text(), path, wanted)
        else:
            text = f"# `{path}`\n\n`````{place.suffix[1:]}\n{place.read_text()}`````\n"
        level = InclusionLevel.INCLUDED if path == "README.md" else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, _page_of(path), content=text, inclusion=level))
    return files
