"""Writes the pieces of a generated page."""

import re
from collections.abc import Iterable, Sequence


def page(title: str, origin: str, blocks: Iterable[str]) -> str:
    note = f"<!-- `make docs` makes this page from {origin}. Do not edit it. -->"
    return "\n\n".join([f"# {title}", note, *blocks]) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def prose(text: str) -> str:
    """A program's text as a sentence, with whatever Markdown would take for markup escaped outside code."""
    parts = re.split(r"(`[^`]*`)", text.strip())
    escaped = "".join(part if part.startswith("`") else re.sub(r"([<*~\[$])", r"\\\1", part) for part in parts)
    return escaped if not escaped or escaped.endswith((".", ":", "?")) else escaped + "."


def anchor(heading: str) -> str:
    """The fragment that GitHub gives a heading."""
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", heading)
    return re.sub(r"[^\w\- ]", "", text.strip().lower()).replace(" ", "-")


def contents(headings: Iterable[str]) -> str:
    return "\n".join(f"- [{heading}](#{anchor(heading)})" for heading in headings)
