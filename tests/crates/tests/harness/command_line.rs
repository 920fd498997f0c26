use crate::replay::recorded_bug;
use crate::{Draft, assert_has, plugin};
use quick_xml::events::Event;
use std::ffi::OsStr;
use std::process::Command;

/// The exit code, and all that was printed.
fn finish(command: &mut Command) -> (i32, String) {
    let output =
        command.env("CAPWASM_CACHE_DIR", capwasm_artifacts::target_dir().join("compile-cache")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn capwasm_plugin(command: &str, arguments: &[&dyn AsRef<OsStr>]) -> (i32, String) {
    finish(Command::new(capwasm_artifacts::host()).args(["plugin", command]).arg(plugin("flawed")).args(arguments))
}

#[test]
fn a_failure_of_the_sweep_prints_a_command_that_repeats_it() {
    let draft = Draft::with_flaw("creates-before-recording");
    let path = draft.beside("it's a draft.yaml");
    std::fs::rename(&draft.path, &path).unwrap();
    let (code, output) = capwasm_plugin("test", &[&path, &"--sweep", &"--quick"]);
    assert_eq!(code, 1, "{output}");

    let mut commands = output.lines().filter_map(|line| line.trim().strip_prefix("to repeat it: capwasm"));
    let arguments = commands.find(|arguments| arguments.contains("--only sweep:")).unwrap();
    let (code, again) =
        finish(Command::new("sh").arg("-c").arg(format!("\"$0\" {arguments}")).arg(capwasm_artifacts::host()));
    assert_eq!((code, again.matches("FAILED sweep:").count()), (1, 1), "{again}");
    assert_has(&again, &["the run does not converge", arguments, "scenarios: 0 passed, 1 failed"]);
}

#[test]
fn junit_has_a_case_for_each_check_and_is_well_formed_whatever_the_text() {
    let skip = r#"skip: {restore: "<a> & \"b\" \e"}"#;
    let draft =
        Draft::new(&format!("version: 1\ninclude: [flawed/machine.yaml]\nsettings: {{flaw: finds-by-uid}}\n{skip}"));
    let (code, output) = capwasm_plugin("test", &[&draft.path, &"--junit", &draft.beside("junit.xml")]);
    assert_eq!(code, 1, "{output}");

    let xml = std::fs::read_to_string(draft.beside("junit.xml")).unwrap();
    let (mut reader, mut cases) = (quick_xml::Reader::from_str(&xml), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) if element.attributes().count() == 3 => cases += 1,
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(cases, 16, "{xml}");
    assert_has(&xml, &[r#"tests="16" failures="1" errors="0" skipped="2""#, r#"<failure message="a move changed"#]);
    assert_has(&xml, &[r#"<skipped message="&lt;a&gt; &amp; &quot;b&quot; \u{1b}"/>"#]);
}

#[test]
fn a_passing_scenario_exits_with_zero_and_a_wrong_argument_is_named() {
    let draft = Draft::with_flaw("none");
    assert_eq!(capwasm_plugin("test", &[&draft.path, &"--only", &"move"]).0, 0);
    std::fs::create_dir(draft.beside("empty")).unwrap();
    for (path, only, problem) in [
        (&draft.path, "moves", r#"there is no check "moves""#),
        (&draft.path, "sweep:999", "this scenario has no run sweep:999"),
        (&draft.beside("empty"), "steps", "has no .yaml file"),
        (&draft.beside("absent.yaml"), "steps", "cannot read"),
    ] {
        let (code, output) = capwasm_plugin("test", &[path, &"--only", &only]);
        assert_eq!(code, 1, "{output}");
        assert_has(&output, &[problem]);
    }
}

#[test]
fn a_replay_tells_by_its_exit_code_whether_it_diverged_or_could_not_be_made() {
    let directory = tempfile::tempdir().unwrap();
    let file = recorded_bug(directory.path());
    let text = std::fs::read_to_string(&file).unwrap();
    for (content, expected, part) in [
        (text.clone(), 0, "same as recorded"),
        (text.replace("reads-error-as-absence", "none"), 3, "diverges from the recording"),
        (text.replacen(r#""version": 1"#, r#""version": 2"#, 1), 1, "reads recordings of version 1, not 2"),
        (text[..text.len() / 2].to_owned(), 1, "is not a recording"),
    ] {
        std::fs::write(&file, content).unwrap();
        let (code, output) = capwasm_plugin("replay", &[&file]);
        assert_eq!(code, expected, "{output}");
        assert_has(&output, &[part]);
    }
}
