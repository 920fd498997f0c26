//! The container's memory limit.

use std::fs::read_to_string;
use std::path::Path;

/// The limit in bytes, under cgroup v2 or v1. `root` is that of the file system.
pub(super) fn memory_limit(root: &Path) -> Option<usize> {
    let membership = read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let group = |controller: &str| {
        let mut lines = membership.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        lines.find(|(controllers, _)| controllers.split(',').any(|one| one == controller)).unwrap_or_default().1
    };
    // A container may see its own group at the top, whatever its membership says.
    let files = [
        format!("{}/memory.max", group("")),
        "memory.max".to_owned(),
        format!("memory/{}/memory.limit_in_bytes", group("memory")),
        "memory/memory.limit_in_bytes".to_owned(),
    ];
    let read = |file: &String| read_to_string(root.join(format!("sys/fs/cgroup/{file}"))).ok()?.trim().parse().ok();
    files.iter().filter_map(read).min()
}
