"""The page of metrics, from their registration and from host/operator/metrics.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import markdown
import rust

NOTES = "host/operator/metrics.toml"
INTRODUCTION = """\
The host serves these at `/metrics` when it is started with `--diagnostics-address`. [Operations](../operations.md) says
who may read them, and `deploy/monitoring/` has alert rules and a Grafana dashboard."""


@dataclass(frozen=True)
class Metric:
    name: str
    type: str
    help: str


def registered(source: rust.Source) -> Iterator[Metric]:
    """Each call of `add` with a name and a help text. The type is that of the field, or else of the file's closure."""
    for call in re.finditer(r"(?:(\w+): )?(?<![.\w])add\(", source.code):
        texts = source.strings(range(call.end(), rust.closing(source.code, call.end() - 1)))
        if texts:
            declaration = rf"\b{call[1]}: (?:Family<Labels, )?" if call[1] else "Family::<Labels, "
            declared = re.search(declaration + r"(Counter|Gauge|Histogram)\b", source.code)
            if len(texts) != 2 or not declared:
                raise SystemExit(f"{source.place(call.start())}: cannot tell this metric's name, help and type.")
            yield Metric(texts[0], declared[1].lower(), texts[1])


def _labels(source: rust.Source) -> Iterator[str]:
    for pair in re.finditer(r'(?<![\w!])\("_+", (?!true|false)', source.code):
        yield from source.strings(range(*pair.span()))


def page(root: Path, problems: list[str]) -> str:
    sources = [
        source for source in rust.sources(root, "host/operator") if "metrics" in source.path.with_suffix("").parts
    ]
    sources.sort(key=lambda source: len(source.path.parts))
    metrics = [metric for source in sources for metric in registered(source)]
    notes = tomllib.loads((root / NOTES).read_text(encoding="utf-8"))
    names = {metric.name for metric in metrics}
    problems += [f"{NOTES}: the metric {name} needs an entry with its labels." for name in sorted(names - notes.keys())]
    problems += [f"{NOTES}: no metric {name} is registered, so remove it." for name in sorted(notes.keys() - names)]

    used = {label for source in sources for label in _labels(source)}
    listed = {label for note in notes.values() for label in note["labels"]}
    problems += [f"{NOTES}: it and the source disagree about the label {label}." for label in sorted(listed ^ used)]

    rows = []
    for metric in metrics:
        note = notes.get(metric.name, {})
        name = f"`capwasm_{metric.name}{'_total' if metric.type == 'counter' else ''}`"
        labels = ", ".join(f"`{label}`" for label in note.get("labels", []))
        rows.append([name, metric.type, labels, f"{markdown.prose(metric.help)} {note.get('note', '')}"])
    table = markdown.table(["Metric", "Type", "Labels", "What it measures"], rows)
    return markdown.page("Metrics", f"the source and {NOTES}", [INTRODUCTION, table])
