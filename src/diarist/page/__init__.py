"""The pages: the review page, and what the application shares with it.

`built/` is made from `editor/` in the repository.
"""

from diarist.page.review import build_page

__all__ = ["build_page"]
