"""The pages that come from running the host: its commands, and the plugins' settings."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import markdown

COMMANDS_INTRODUCTION = "`capwasm COMMAND --help` prints the same text. A duration is written like `30s` or `10m`."
SETTINGS_INTRODUCTION = """\
A setting changes how one plugin behaves. Set it under `spec.settings` of the plugin's [`WasmProvider`](../grants.md).
A value may be text, a number or a boolean. `capwasm plugin inspect` lists the settings of any plugin."""


def run(host: Path, *arguments: str) -> str:
    # Help shows the name under which it was called, and the values of environment variables.
    done = subprocess.run(
        ["capwasm", *arguments], executable=host, env={}, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"capwasm {' '.join(arguments)} failed: {done.stderr.strip()}")
    return done.stdout


@dataclass
class Help:
    about: list[str] = field(default_factory=list)
    usage: list[str] = field(default_factory=list)
    lists: dict[str, list[list[str]]] = field(default_factory=dict)
    after: list[str] = field(default_factory=list)


def parse(text: str) -> Help:
    """Reads clap's help, where a description stands either beside its flag or below it."""
    parsed, rows, lines = Help(), None, text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""]):
        if line.startswith("Usage: ") or (parsed.usage and not parsed.lists and line.startswith("       capwasm")):
            parsed.usage.append(line.removeprefix("Usage: ").strip())
        elif not parsed.usage:
            parsed.about.append(line)
        elif not parsed.after and re.fullmatch(r"\S.*:", line) and re.match(r" +[-<\[]|  [a-z-]+  ", following):
            rows = parsed.lists.setdefault(line[:-1], [])
        elif parsed.after or re.match(r"\S", line):
            parsed.after.append(line)
        elif rows is not None and re.match(r" {2,6}\S", line):
            name, _, description = line.strip().partition("  ")
            rows.append([name, description.strip()])
        elif rows and line.strip():
            rows[-1][1] = f"{rows[-1][1]} {line.strip()}".strip()
    return parsed


def describe(description: str) -> str:
    """Turns clap's notes, such as `[default: 1s]`, and its lists of values into sentences."""
    note = r" ?\[(default|env|possible values|alias|aliases): ([^\]]*)\]"
    words = {"default": "Default", "env": "Environment variable", "possible values": "Values"}
    text, _, values = re.sub(note, "", description).partition("Possible values:")
    sentences = [text, *(f"`{name}`: {rest}" for name, rest in re.findall(r" - (\S+): +(.*?)(?= - \S+:|$)", values))]
    for key, value in re.findall(note, description):
        shown = value if " " in value else f"`{value.rstrip('=')}`"
        sentences.append(f"{words.get(key, 'Also written')}: {shown}")
    return " ".join(filter(None, map(markdown.prose, sentences)))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    for paragraph in filter(None, "\n".join(lines).strip("\n").split("\n\n")):
        is_laid_out = re.search(r"^ ", paragraph, re.MULTILINE)
        yield f"```text\n{paragraph}\n```" if is_laid_out else markdown.prose(paragraph)


def _command(host: Path, words: list[str]) -> Iterator[str]:
    parsed, name = parse(run(host, *words, "--help")), " ".join(["capwasm", *words])
    yield f"## {name}"
    yield from _paragraphs(parsed.about)
    yield "\n".join(["```text", *parsed.usage, "```"])
    commands = [row for row in parsed.lists.pop("Commands", []) if row[0] != "help"]
    if commands:
        rows = [[f"[`{word}`](#{markdown.anchor(f'{name} {word}')})", describe(text)] for word, text in commands]
        yield markdown.table(["Command", "What it does"], rows)
    for heading, flags in parsed.lists.items():
        if rows := [[f"`{flag}`", describe(text)] for flag, text in flags if flag != "-h, --help"]:
            yield markdown.table([heading, "Meaning"], rows)
    yield from _paragraphs(parsed.after)
    for word, _ in commands:
        yield from _command(host, [*words, word])


def commands_page(host: Path) -> str:
    return markdown.page("Commands and flags", "the program's help", [COMMANDS_INTRODUCTION, *_command(host, [])])


def settings_page(host: Path, target: Path, plugins: list[str]) -> str:
    blocks = [SETTINGS_INTRODUCTION]
    for name in plugins:
        file, cache = target / "plugins" / f"{name}.wasm", target / "compile-cache"
        described = json.loads(run(host, "plugin", "inspect", str(file), "--output=json", f"--cache-dir={cache}"))
        rows = [
            [
                f"`{setting['name']}`",
                f"`{setting['default']}`" if setting.get("default") else "Empty",
                ", ".join(f"`{value}`" if value else "empty" for value in setting.get("values", [])) or "Any text",
                markdown.prose(setting["description"]),
            ]
            for setting in described.get("settings", [])
        ]
        table = markdown.table(["Setting", "Default", "Values", "What it does"], rows)
        blocks += [f"## {name}", table if rows else "This plugin has no settings."]
    return markdown.page("Settings", "the plugins' descriptors", blocks)
