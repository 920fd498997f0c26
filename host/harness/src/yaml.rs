//! YAML for reports.

pub use capwasm_manifests::yaml::{parse, read_all};
use serde_json::Value;

pub fn text(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap_or_else(|_| format!("{value:#}\n"))
}

/// The lines that differ, with some around them.
pub fn diff(before: (&str, &Value), after: (&str, &Value)) -> String {
    let (old, new) = (text(before.1), text(after.1));
    let diff = similar::TextDiff::from_lines(&old, &new);
    let unified = diff.unified_diff().context_radius(8).header(before.0, after.0).to_string();
    unified.lines().filter(|line| !line.starts_with("@@")).collect::<Vec<_>>().join("\n")
}
