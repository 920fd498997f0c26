"""Just enough of Rust's syntax to find calls and their arguments in formatted source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?<!\w)b?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\\n])'""",
    re.DOTALL,
)
TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*(?:pub(?:\(\w+\))? )?mod (\w+)\s*([{;])")
CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Source:
    """A file's `text`, and its `code`: the same length, with comments, tests and the inside of strings blanked."""

    path: Path
    text: str
    code: str

    @staticmethod
    def of(path: Path, text: str) -> "Source":
        code = TOKEN.sub(_blank_token, text)
        for module in TEST_MODULE.finditer(code):
            if module[2] == "{":
                end = closing(code, module.end() - 1)
                code = code[: module.end()] + " " * (end - module.end()) + code[end:]
        return Source(path, text, code)

    def place(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.path}:{line}"

    def strings(self, span: range) -> list[str]:
        """The plain string literals in a span, without their quotes."""
        found = re.compile(r'"_*"').finditer(self.code, span.start, span.stop)
        return [self.text[literal.start() + 1 : literal.end() - 1] for literal in found]

    def at(self, span: range) -> str:
        return self.code[span.start : span.stop].strip()


def _blank_token(token: re.Match[str]) -> str:
    return '"' + "_" * (len(token[0]) - 2) + '"' if token[0].startswith('"') else " " * len(token[0])


def until(code: str, start: int, stops: str) -> int:
    """The offset of the first of `stops` outside brackets, or of the bracket that closes around `start`."""
    depth = 0
    for offset in range(start, len(code)):
        character = code[offset]
        if depth == 0 and (character in stops or character in ")]}"):
            return offset
        depth += (character in CLOSERS) - (character in ")]}")
    return len(code)


def closing(code: str, opening: int) -> int:
    return until(code, opening + 1, "")


def items(code: str, opening: int) -> list[range]:
    """What the commas separate between the bracket at `opening` and its partner."""
    found, start, end = [], opening + 1, closing(code, opening)
    while code[start:end].strip():
        stop = until(code, start, ",")
        found.append(range(start, stop))
        start = stop + 1
    return found


def sources(root: Path, crate: str) -> Iterator[Source]:
    """The files of a crate that are compiled into the product."""
    texts = {path: path.read_text(encoding="utf-8") for path in sorted((root / crate / "src").rglob("*.rs"))}
    tests = {
        (path.parent if path.stem in ("mod", "lib", "main") else path.with_suffix("")) / module[1]
        for path, text in texts.items()
        for module in TEST_MODULE.finditer(text)
        if module[2] == ";"
    }
    for path, text in texts.items():
        if tests.isdisjoint([path.with_suffix(""), *path.parents]):
            yield Source.of(path.relative_to(root), text)
