"""Finds the reasons that Rust code can put into `Ready`, or into another condition that is false.

A reason is whatever is given to something named `reason`: a parameter of a function or closure, a variable, a field, a
function's result, or a variant of an enum whose name ends in `Reason`. An argument that cannot be followed is an error,
so that a new way of writing a reason cannot go unnoticed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rust import Source, closing, items, until

# These take the reason of an Event or of a true condition, or only compare one. False conditions do count, because
# an owner may copy its helper's into `Ready`.
IGNORED = {"event", "warning_event", "mark", "mark_true", "track", "report", "has_succeeded"}
REASON = re.compile(r"[A-Z][A-Za-z0-9]*")
CONSTANT = re.compile(r'\bconst ([A-Z][A-Z_0-9]*): &(?:\'static )?str =\s*("_*");')
CONSTANT_USE = re.compile(r"(?:(\w+)::)?\b([A-Z][A-Z_0-9]+)\b(?!\s*=>)")


@dataclass(frozen=True)
class Taker:
    """A function or closure with a parameter named `reason`."""

    name: str
    position: int
    arity: int
    is_method: bool
    only_in: Source | None


@dataclass
class Found:
    places: dict[str, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def scan(own: list[Source], libraries: list[Source]) -> Found:
    """The reasons that `own` gives, where it may use the functions and constants of `libraries`."""
    found, everything = Found(), own + libraries
    takers = [taker for source in everything for taker in _takers(source)]
    constants = [constant for source in everything for constant in _constants(source)]
    for source in own:
        for span, must_resolve in [*_arguments(source, takers), *_values(source)]:
            reasons = _reasons(source, span, constants)
            for reason in reasons:
                found.places.setdefault(reason, []).append(source.place(span.start))
            is_passed_on = re.search(r'\breason\b|^\w+Reason::|^""$', source.at(span))
            if must_resolve and not reasons and not is_passed_on:
                written = source.text[span.start : span.stop].strip()
                found.problems.append(
                    f"{source.place(span.start)}: cannot tell which reason `{written}` is."
                    " Write a literal or a constant there, or name the variable `reason`."
                )
        for reason, offset in variants(source, r"\w+Reason"):
            found.places.setdefault(reason, []).append(source.place(offset))
    return found


def _takers(source: Source) -> Iterator[Taker]:
    code = source.code
    for function in re.finditer(r"(\bpub(?:\([\w ]+\))? )?(?:async )?\bfn (\w+)(?:<[^(]*>)?\(", code):
        parameters = [source.at(item) for item in items(code, function.end() - 1)]
        # A comma between angle brackets splits a type, and leaves a piece without a name.
        names = [name[1] for each in parameters if (name := re.match(r"(?:mut )?(\w+):(?!:)", each))]
        if "reason" in names and function[2] not in IGNORED:
            is_method = parameters[0].endswith("self")
            yield Taker(function[2], names.index("reason"), len(names), is_method, None if function[1] else source)
    for closure in re.finditer(r"\blet (\w+) =\s*(?:move )?\|([^|]*)\|", code):
        names = [parameter.split(":")[0].strip() for parameter in closure[2].split(",")]
        if "reason" in names:
            yield Taker(closure[1], names.index("reason"), len(names), False, source)


def _arguments(source: Source, takers: list[Taker]) -> Iterator[tuple[range, bool]]:
    usable = [taker for taker in takers if taker.only_in is None or taker.only_in is source]
    names = {taker.name for taker in usable}
    has_own_new = any(taker.name == "new" for taker in _takers(source))
    for call in re.finditer(r"(fn |\.|\w+::)?\b(\w+)\(", source.code):
        prefix, name = call[1] or "", call[2]
        # Nearly every type has a `new`.
        is_another_new = name == "new" and prefix != "Cause::" and not (prefix == "Self::" and has_own_new)
        if name not in names or prefix == "fn " or is_another_new:
            continue
        given = items(source.code, call.end() - 1)
        shape = (name, len(given), prefix == ".")
        for position in {taker.position for taker in usable if (taker.name, taker.arity, taker.is_method) == shape}:
            yield given[position], True


def _values(source: Source) -> Iterator[tuple[range, bool]]:
    """Variables, fields and functions named `reason`. Some hold prose, so they need not give one."""
    code = source.code
    for start, stops in [
        (r"\blet (?:mut )?(?:reason|\([^()=]*\breason\b[^()=]*\))(?::[^=;]+)? =", ";"),
        (r"\bfor (?:reason|\([^()=]*\breason\b[^()=]*\)) in\b", "{"),
        (r"\bfn reason\([^{]*\{", ""),
        (r"\b(?:Stop|Cause|Task|Wait) \{[^{}]*?\breason:", ","),
        (r"\breason(?: = |\.push_str\()(?<!let reason = )(?=\S[^\n]*;\n)", ";"),
    ]:
        for match in re.finditer(start, code):
            yield range(match.end(), until(code, match.end(), stops)), False


def variants(source: Source, name: str) -> Iterator[tuple[str, int]]:
    """The variants of each enum whose name matches, with their offsets."""
    for enum in re.finditer(rf"\benum {name} \{{", source.code):
        for variant in REASON.finditer(source.code, enum.end(), closing(source.code, enum.end() - 1)):
            yield variant[0], variant.start()


@dataclass(frozen=True)
class Constant:
    name: str
    value: str
    source: Source
    offset: int


def _constants(source: Source) -> Iterator[Constant]:
    for match in CONSTANT.finditer(source.code):
        yield Constant(match[1], source.strings(range(*match.span(2)))[0], source, match.start())


def _reasons(source: Source, span: range, constants: list[Constant]) -> list[str]:
    values = []
    for literal in re.compile(r'(format!\(\s*|[=!]= )?("_*")(\s*(?:=>|\|))?').finditer(
        source.code, span.start, span.stop
    ):
        value = source.strings(range(*literal.span(2)))[0]
        if (literal[1] or "").startswith("format"):
            values.append(re.sub(r"\{[^}]*\}", "*", value))
        elif not literal[1] and not literal[3]:
            values.append(value)
    for use in CONSTANT_USE.finditer(source.code, span.start, span.stop):
        values += _resolve(source, use, (constant for constant in constants if constant.name == use[2]))
    return [value for value in values if value != "*" and REASON.fullmatch(value.replace("*", "X"))]


def _resolve(source: Source, use: re.Match[str], namesakes: Iterable[Constant]) -> list[str]:
    """The value of the constant that is meant. If that stays unclear, the values of all that could be."""
    candidates = list(namesakes)
    local = [constant for constant in candidates if constant.source is source]
    if local and not use[1]:
        return [
            min(local, key=lambda constant: (constant.offset > use.start(), abs(use.start() - constant.offset))).value
        ]
    imported = re.search(rf"\buse [^;]*?(\w+)::(?:\{{[^{{}};]*)?\b{use[2]}\b", source.code)
    module = use[1] or (imported[1] if imported else None)
    named = [constant for constant in candidates if module in constant.source.path.with_suffix("").parts]
    return [constant.value for constant in named or candidates]
