//! Follows the sections of the tutorial: runs each `sh` block, and makes the change in each `diff` block.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::scaffold::project::Project;

const TEXT: &str = include_str!("../../../../../docs/tutorial.md");
/// The tutorial's provider.
pub const NAME: &str = "acme";

pub const CREATE: &str = "Create it";
pub const TEST: &str = "Test it";
pub const RUN: &str = "Run it in a cluster";
pub const CLEAN_UP: &str = "Clean up";
pub const EXTEND: &str = "Add a field";
pub const IN_GO: &str = "The same in Go";

/// Returns what its commands printed.
pub fn follow(heading: &str, project: &Project) -> Result<String> {
    let section = sections().find(|(found, _)| *found == heading).context("the tutorial has no such section")?.1;
    let mut printed = String::new();
    for block in section.split("```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("sh", script)) => {
                printed += &project.run("bash", &["-euo", "pipefail", "-c", &script.replace(NAME, project.name)])?;
            }
            Some(("diff", diff)) => edit(project, diff)?,
            _ => bail!("this block cannot be followed: {block}"),
        }
    }
    Ok(printed)
}

fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEXT.split("\n## ").filter_map(|section| section.split_once('\n'))
}

fn edit(project: &Project, diff: &str) -> Result<()> {
    let (file, lines) = diff.strip_prefix("--- ").and_then(|rest| rest.split_once('\n')).context("no file is named")?;
    let without =
        |mark| lines.lines().filter(|line| !line.starts_with(mark)).map(|line| format!("{}\n", &line[1..])).collect();
    let (before, after): (String, String) = (without('+'), without('-'));
    let text = fs::read_to_string(project.directory.join(file))?;
    ensure!(text.matches(&before).count() == 1, "{file} does not have this exactly once:\n{before}");
    Ok(fs::write(project.directory.join(file), text.replace(&before, &after))?)
}

#[test]
fn no_section_has_commands_that_are_not_followed() {
    let with_commands = sections().filter(|(_, text)| text.contains("```")).map(|(heading, _)| heading);
    assert_eq!(Vec::from_iter(with_commands), [CREATE, TEST, RUN, CLEAN_UP, EXTEND, IN_GO]);
}
