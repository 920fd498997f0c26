"""Tests of the generator and the link check. `scripts/docs.sh --check` runs them."""

import random
import tempfile
import unittest
from pathlib import Path

import links
import main
import metrics
import program
import reasons
import rust
import scanner

SDK = """
pub const CREATING: &str = "Creating";
impl Stop {
    fn new(cause: Cause, reason: &str, message: impl Into<String>) -> Self { todo!() }
    pub fn waiting(reason: &str, message: impl Into<String>) -> Self { Self::new(Cause::Waiting, reason, message) }
    pub fn rejected(message: String) -> Self { Self::new(Cause::Rejected, "Rejected", message) }
    pub fn with_reason(self, reason: &str) -> Self { todo!() }
}
pub fn event(reason: &str, message: &str) {}
"""


def source(text: str, path: str = "src/lib.rs") -> rust.Source:
    return rust.Source.of(Path(path), text)


def scan(*own: rust.Source) -> scanner.Found:
    return scanner.scan(list(own), [source(SDK, "sdk/tasks.rs")])


class WithFiles(unittest.TestCase):
    def tree(self, files: dict[str, str]) -> Path:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        return root


class Scanner(WithFiles):
    def test_each_way_of_writing_a_reason_is_found(self) -> None:
        for text, expected in [
            ('Stop::waiting(\n    "A1",\n    format!("Not{}", f(a, b)),\n)', {"A1"}),
            ('stop.with_reason("Other")', {"Other"}),
            ("Stop::waiting(tasks::CREATING, m)", {"Creating"}),
            ('Stop::waiting(&format!("WaitingFor{kind}"), m)', {"WaitingFor*"}),
            ('Stop::waiting(if a == "Kind" { "One" } else { "Two" }, m)', {"One", "Two"}),
            ('let (verb, reason) = match s { "Off" | "Down" => ("start", "Starting") };', {"Starting"}),
            ('for (field, reason) in [("zone", "BadZone")] { Stop::waiting(reason, "Text") }', {"BadZone"}),
            ('fn busy(seconds: Map<A, B>, reason: &str) {} busy(1, "Busy")', {"Busy"}),
            ('let wait = |reason, what| Stop::waiting(reason, what); wait("Off", "Text")', {"Off"}),
            ('fn reason(step: &str) -> &str { "Step" }', {"Step"}),
            ('Cause { reason: "Field".to_owned(), message: "Text" }', {"Field"}),
            ("enum LoadReason {\n    /// No Such.\n    Missing,\n    Large,\n}", {"Missing", "Large"}),
        ]:
            with self.subTest(text):
                found = scan(source(text))
                self.assertEqual((set(found.places), found.problems), (expected, []))

    def test_a_library_has_only_the_reasons_that_it_gives_itself(self) -> None:
        self.assertEqual(scanner.scan([source(SDK)], []).places, {"Rejected": ["src/lib.rs:6"]})

    def test_events_copies_and_tests_give_no_reason(self) -> None:
        found = scan(
            source("""
            event("Made", m);
            Stop::waiting(&other.reason, m);
            Other::new(a, "Name", b);
            #[cfg(test)]
            mod tests { fn f() { Stop::waiting("Tested", "}"); } }
            fn after() { Stop::waiting("After", m) }
            """)
        )
        self.assertEqual((list(found.places), found.problems), (["After"], []))

    def test_a_constant_is_that_of_its_module(self) -> None:
        modules = [source(f'pub const WAITING: &str = "In{name}";', f"src/{name.lower()}.rs") for name in "ABC"]
        for text, expected in [
            ('const WAITING: &str = "Here"; Stop::waiting(WAITING, m)', "Here"),
            ("Stop::waiting(a::WAITING, m)", "InA"),
            ("use crate::b::{Thing, WAITING}; Stop::waiting(WAITING, m)", "InB"),
        ]:
            self.assertEqual(list(scan(source(text), *modules).places), [expected])

    def test_an_argument_that_cannot_be_followed_is_a_problem(self) -> None:
        [problem] = scan(source("\nStop::waiting(word, m)")).problems
        self.assertIn("src/lib.rs:2: cannot tell which reason `word` is", problem)

    def test_comments_and_strings_neither_hide_nor_add_a_reason(self) -> None:
        noise = [
            '// Stop::waiting("No", "\n',
            '/* ") */',
            r'"\" // )"',
            'r#"a " ("#',
            "'\"'",
            "'('",
            r"'\''",
            "&'a str",
        ]
        for seed in range(200):
            before, message = (" ".join(random.Random(seed + side).choices(noise, k=4)) for side in (0, 1000))
            found = scan(source(f'{before} Stop::waiting("Yes", {message} m); stop.with_reason("Last")'))
            self.assertEqual((list(found.places), found.problems), (["Yes", "Last"], []), f"seed {seed}")

    def test_files_of_test_modules_are_left_out(self) -> None:
        files = ["lib.rs", "api.rs", "api/tests.rs", "fuzz/mod.rs"]
        texts = ["mod api;\n#[cfg(test)]\nmod fuzz;", "#[cfg(test)]\nmod tests;", "", ""]
        root = self.tree({f"c/src/{file}": text for file, text in zip(files, texts)})
        self.assertEqual({found.path.name for found in rust.sources(root, "c")}, {"lib.rs", "api.rs"})


class Entries(WithFiles):
    def section(self, text: str, *keys: str, enum: str = "") -> reasons.Section:
        entry = reasons.Entry("It is so.", "Wait.", enum=enum)
        sdk = reasons.Section("", "sdk", [source(SDK)], entries={"Shared": reasons.Entry("It is so.", "Wait.")})
        return reasons.Section("", "p", [source(text)], [sdk], dict.fromkeys(keys, entry))

    def test_a_reason_needs_an_entry_and_an_entry_needs_a_reason(self) -> None:
        text = 'Stop::waiting("New", m); Stop::waiting("Known", m); Stop::waiting("Shared", m);'
        self.assertEqual(
            list(reasons.compare(self.section(text, "Known", "Old"))),
            [
                "src/lib.rs:1: the reason New needs a meaning and advice in p/reasons.toml.",
                "p/reasons.toml: the source no longer gives the reason Old, so remove its entry.",
            ],
        )

    def test_a_pattern_stands_for_each_variant_of_its_enum(self) -> None:
        section = self.section('enum T { Disk, Pool } Stop::waiting(&format!("{t:?}Gone"), m)', "*Gone", enum="T")
        self.assertEqual((list(reasons.compare(section)), section.names("*Gone")), ([], ["DiskGone", "PoolGone"]))

    def test_a_reason_that_a_scenario_expects_needs_an_entry(self) -> None:
        steps = "{Ready: False/Known}, {Ready: False/Shared}, {Ready: False/Odd}, {Ready: {status: x, reason: Rare}}"
        root = self.tree({"p/scenarios/a.yaml": steps})
        self.assertEqual(
            list(reasons.unexplained_in_scenarios(root, self.section("", "Known"))),
            [
                f"p/scenarios/a.yaml: it expects the reason {name}, which p/reasons.toml lacks."
                for name in ("Odd", "Rare")
            ],
        )


class Pages(WithFiles):
    def test_a_page_that_differs_or_is_missing_is_stale(self) -> None:
        root = self.tree({"a.md": "old\n"})
        self.assertIsNone(main.staleness(root / "a.md", "old\n"))
        self.assertIn("-old\n+new", main.staleness(root / "a.md", "new\n") or "")
        self.assertIn("Run `make docs`", main.staleness(root / "b.md", "new\n") or "")

    def test_help_is_read_in_both_layouts(self) -> None:
        parsed = program.parse(
            "Runs it\n\nUsage: capwasm run\n\nOptions:\n      --a <N>\n          One\n\n          Two\n\n"
            "Logs:\n  -v, --v <L>  Level [default: 2]\n\nIt ends:\n  capwasm run\n"
        )
        self.assertEqual(
            parsed.lists, {"Options": [["--a <N>", "One Two"]], "Logs": [["-v, --v <L>", "Level [default: 2]"]]}
        )
        self.assertEqual((parsed.usage, parsed.after), (["capwasm run"], ["It ends:", "  capwasm run"]))
        self.assertEqual(
            program.describe("A <b> [env: X=] [default: 2]"), r"A \<b>. Environment variable: `X`. Default: `2`."
        )
        self.assertEqual(program.describe("How Possible values: - a: One - b: Two"), "How. `a`: One. `b`: Two.")

    def test_a_metric_needs_an_entry_and_an_entry_needs_a_metric(self) -> None:
        code = 'struct M { a: Family<Labels, Counter> } M { a: add(r, "new", "Help", x) }; [("kind", k)]'
        root = self.tree({"host/operator/src/metrics.rs": code, metrics.NOTES: '[old]\nlabels = ["kind"]'})
        problems: list[str] = []
        self.assertIn("| `capwasm_new_total` | counter |  | Help. |", metrics.page(root, problems))
        self.assertEqual(len(problems), 2)
        self.assertIn("new needs an entry", problems[0])
        self.assertIn("no metric old is registered", problems[1])


class Links(WithFiles):
    TARGET = "# Top\n## The `a_b` flag: [why](b.md)?\n## Twice\n## Twice\n```sh\n# comment\n```\n"

    def broken(self, text: str) -> list[str]:
        return list(links.broken(self.tree({"docs/a.md": text, "docs/b.md": self.TARGET, "target/c.md": "[x](no)"})))

    def test_good_links_and_code_pass(self) -> None:
        good = [
            "b.md",
            "b.md#top",
            "b.md#the-a_b-flag-why",
            "b.md#twice-1",
            "#own",
            "../docs",
            "/docs/b.md",
            "https://x",
        ]
        text = "# Own\n" + " ".join(f"[`x`]({target})" for target in good) + " `[x](no)`\n```\n[x](no)\n```\n"
        self.assertEqual(self.broken(text), [])

    def test_each_broken_link_is_named_with_its_line(self) -> None:
        for link, problem in [
            ("[x](c.md)", "c.md leads to no file"),
            ('![x](c.png "a")', "c.png leads to no file"),
            ("[x]: c.md", "c.md leads to no file"),
            ('<img src="c.svg">', "c.svg leads to no file"),
            ("[x](#top)", "#top leads to no heading"),
            ("[x](b.md#comment)", "b.md#comment leads to no heading"),
            ("[x](b.md#twice-2)", "b.md#twice-2 leads to no heading"),
            ("[x](../..)", "../.. leaves the repository"),
        ]:
            self.assertEqual(self.broken(f"```\n\n```\n{link}\n"), [f"docs/a.md:4: the link to {problem}."])
