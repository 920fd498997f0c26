"""Checks that each link in the repository's Markdown leads to a file, and to a heading in it. It opens no URL."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import markdown

NOT_SOURCE = {".git", ".testbed", ".venv", "dist", "node_modules", "target"}
BLOCKS = re.compile(r"^ *(`{3,}|~{3,})[^\n]*\n.*?^ *\1|<!--.*?-->", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"(`+)(?:(?!\n\n).)+?\1", re.DOTALL)
LINK = re.compile(
    r"""\]\((?:<([^>]*)>|([^)\s]*))(?: +"[^"]*")?\)|^ *\[[^\]^]+\]: +(\S+)|\b(?:href|src)="([^"]*)\"""", re.MULTILINE
)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\n" * found[0].count("\n"), text)


def anchors(text: str) -> set[str]:
    text = _without(BLOCKS, text)
    headings = Counter(map(markdown.anchor, re.findall(r"^#{1,6} +(.*?)(?: +#+)?$", text, re.MULTILINE)))
    numbered = {f"{name}-{number}" for name, count in headings.items() for number in range(1, count)}
    return {*headings, *numbered, *re.findall(r'<a (?:id|name)="([^"]+)"', text)}


def pages(root: Path) -> Iterator[Path]:
    for directory, directories, files in os.walk(root):
        directories[:] = sorted(set(directories) - NOT_SOURCE)
        yield from (Path(directory, file) for file in sorted(files) if file.endswith(".md"))


def broken(root: Path) -> Iterator[str]:
    for page in pages(root):
        text = _without(CODE, _without(BLOCKS, page.read_text(encoding="utf-8")))
        for link in LINK.finditer(text):
            target = "".join(filter(None, link.groups()))
            if problem := _problem(root, page, target):
                line = text.count("\n", 0, link.start()) + 1
                yield f"{page.relative_to(root)}:{line}: the link to {target} {problem}."


def _problem(root: Path, page: Path, target: str) -> str | None:
    if re.match(r"[a-z][a-z0-9+.-]*:|//", target):
        return None
    path, _, fragment = map(unquote, target.partition("#"))
    file = (root / path[1:] if path.startswith("/") else page.parent / path) if path else page
    if not Path(os.path.normpath(file)).is_relative_to(root):
        return "leaves the repository"
    if not target or not file.exists():
        return "leads to no file"
    if fragment and file.suffix == ".md" and fragment not in anchors(file.read_text(encoding="utf-8")):
        return "leads to no heading"
    return None
