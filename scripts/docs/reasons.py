"""The page of reasons, from the source and from the file reasons.toml beside it.

Such a file has a table for each reason. A reason that is put together at run time has a `*` for the part that varies.

    meaning    What has happened, in full sentences. Links are relative to docs/reference.
    advice     What an operator should do. It must say so if that can destroy or duplicate a server.
    condition  The condition that has the reason, if that is not `Ready`.
    deleting   True for a wait that occurs only in a deletion, which the host shows as `Deleting`.
    enum       For a reason with a `*`, the enum whose variants go there.

A plugin needs no entry for a reason that the host or a library of its own already explains.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

import markdown
import rust
import scanner

INTRODUCTION = """\
Each condition has a reason, which is one word, and a message that names the object, field or resource concerned.
Search this page for the reason. If it is listed twice, the entry under your provider is the one that applies.
[Troubleshooting](../troubleshooting.md) says how to find the object that is in trouble.

A reason is that of the condition `Ready`, unless its entry names another. While an object is being deleted, `Ready` gives
every wait the reason `Deleting`, and keeps the wait's message."""

EXPECTED = re.compile(r"\bReady: (?:False/|\{[^{}]*?\breason: )([A-Z]\w+)")


@dataclass(frozen=True)
class Entry:
    meaning: str
    advice: str
    condition: str = ""
    deleting: bool = False
    enum: str = ""


@dataclass
class Section:
    title: str
    directory: str
    sources: list[rust.Source]
    libraries: list["Section"] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return f"{self.directory}/reasons.toml"

    def names(self, key: str) -> list[str]:
        """The reasons that an entry stands for, but for those that have an entry of their own."""
        enum = self.entries[key].enum
        if not enum:
            return [key]
        names = [key.replace("*", name) for source in self.sources for name, _ in scanner.variants(source, enum)]
        return sorted(name for name in names if name not in self.entries)

    def explains(self, reason: str) -> bool:
        own = (name for section in [self, *self.libraries] for key in section.entries for name in section.names(key))
        return any(fnmatchcase(reason, name) for name in own)


def page(root: Path, plugins: list[str], problems: list[str]) -> str:
    sections = _sections(root, plugins)
    for section in sections:
        section.entries = _read(root, section.file, problems)
    for section in sections:
        problems += compare(section)
        problems += unexplained_in_scenarios(root, section)
    blocks = [INTRODUCTION, markdown.contents(section.title for section in sections)]
    for section in sections:
        rows = [_row(section, key) for key in sorted(section.entries, key=str.lower)]
        blocks += [f"## {section.title}", markdown.table(["Reason", "What it means", "What to do"], rows)]
    return markdown.page("Reasons", "the source and the reasons.toml files", blocks)


def _sections(root: Path, plugins: list[str]) -> list[Section]:
    def section(title: str, directory: str, libraries: list[Section]) -> Section:
        return Section(title, directory, list(rust.sources(root, directory)), libraries)

    provider, host = section("On a WasmProvider", "host/operator", []), section("From the host", "host/runtime", [])
    # The metrics only count reasons.
    provider.sources = [source for source in provider.sources if "metrics" not in source.path.with_suffix("").parts]
    for source in rust.sources(root, "host/contract"):
        (provider if source.path.name == "load_error.rs" else host).sources.append(source)
    provider.libraries = [Section("", "", [source for source in host.sources if source.path.name == "outcome.rs"])]

    sdk = section("From any plugin", "plugins/sdk", [host])
    manifests = {name: (root / "plugins" / name / "Cargo.toml").read_text(encoding="utf-8") for name in plugins}
    shared: dict[str, list[Section]] = {name: [] for name in plugins}
    sections = [provider, host, sdk]
    for name in sorted(path.parent.name for path in root.glob("plugins/*/Cargo.toml")):
        if name not in [*plugins, "sdk"]:
            users = [user for user, manifest in manifests.items() if f"capwasm-{name}" in manifest]
            sections.append(section("From " + " and ".join(users), f"plugins/{name}", [host, sdk]))
            for user in users:
                shared[user].append(sections[-1])
    return sections + [section(f"From {name}", f"plugins/{name}", [host, sdk, *shared[name]]) for name in plugins]


def _read(root: Path, file: str, problems: list[str]) -> dict[str, Entry]:
    try:
        tables = tomllib.loads((root / file).read_text(encoding="utf-8"))
        return {reason: Entry(**keys) for reason, keys in tables.items()}
    except (OSError, TypeError, tomllib.TOMLDecodeError) as error:
        problems.append(f"{file}: {error}")
        return {}


def compare(section: Section) -> Iterator[str]:
    """Where a section's entries and its source disagree."""
    # A plugin cannot call the host's functions.
    usable = [library for library in section.libraries if library.directory != "host/runtime"]
    found = scanner.scan(section.sources, [source for library in usable for source in library.sources])
    yield from found.problems
    inherited = {reason for library in section.libraries for reason in library.entries}
    for reason in sorted(found.places.keys() - section.entries.keys() - inherited):
        yield f"{found.places[reason][0]}: the reason {reason} needs a meaning and advice in {section.file}."
    for reason, entry in section.entries.items():
        if reason not in found.places:
            yield f"{section.file}: the source no longer gives the reason {reason}, so remove its entry."
        if not section.names(reason):
            yield f"{section.file}: the source has no enum {entry.enum}, which {reason} names."
        if not (entry.meaning.endswith(".") and entry.advice.endswith(".")):
            yield f"{section.file}: the meaning and the advice of {reason} must be full sentences."


def unexplained_in_scenarios(root: Path, section: Section) -> Iterator[str]:
    """A second witness, for a reason that the scanner has missed."""
    for path in sorted((root / section.directory).glob("scenarios/**/*.yaml")):
        text = path.read_text(encoding="utf-8")
        for reason in sorted(set(EXPECTED.findall(text))):
            # A scenario may itself plant a reason on another controller's object, for the plugin to pass on.
            is_planted = re.search(rf"\bstatus: \"False\",[^{{}}]*\breason: {reason}\b", text)
            if not is_planted and not section.explains(reason):
                yield f"{path.relative_to(root)}: it expects the reason {reason}, which {section.file} lacks."


def _row(section: Section, key: str) -> list[str]:
    entry = section.entries[key]
    names = ", ".join(f"`{name.replace('*', '<Kind>')}`" for name in section.names(key))
    if entry.condition:
        names += ", in " + " or ".join(f"`{condition}`" for condition in entry.condition.split(" or "))
    if entry.deleting:
        names += ", shown as `Deleting`"
    return [names, entry.meaning, entry.advice]
