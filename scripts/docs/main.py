"""Writes docs/reference from the code, and checks the links in every Markdown file."""

import argparse
import difflib
import os
import sys
from pathlib import Path

import links
import metrics
import program
import reasons


def generate(root: Path, problems: list[str]) -> dict[str, str]:
    target = root / os.environ.get("CARGO_TARGET_DIR", "target")
    host = Path(os.environ.get("CAPWASM_BIN") or target / "debug" / "capwasm")
    if not host.is_file():
        raise SystemExit(f"There is no {host}. `make docs` builds it.")
    plugins = sorted(grant.parent.name for grant in root.glob("plugins/*/grant.yaml"))
    return {
        "commands.md": program.commands_page(host),
        "metrics.md": metrics.page(root, problems),
        "reasons.md": reasons.page(root, plugins, problems),
        "settings.md": program.settings_page(host, target, plugins),
    }


def staleness(path: Path, wanted: str) -> str | None:
    stored = path.read_text(encoding="utf-8") if path.exists() else ""
    if stored == wanted:
        return None
    difference = list(difflib.unified_diff(stored.splitlines(), wanted.splitlines(), n=0, lineterm=""))
    return "\n".join([f"docs/reference/{path.name} is out of date. Run `make docs`.", *difference[2:22]])


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/docs.sh", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is out of date")
    only_check = parser.parse_args().check
    root = Path(__file__).resolve().parents[2]
    problems: list[str] = []
    for name, text in generate(root, problems).items():
        path = root / "docs" / "reference" / name
        if not only_check:
            path.write_text(text, encoding="utf-8")
        elif stale := staleness(path, text):
            problems.append(stale)
    problems += links.broken(root)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
