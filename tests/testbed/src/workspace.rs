//! Where a process keeps its logs, certificates and data: `target/testbed/<program>-<pid>/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

/// Subdirectories of this name hold bulk that is of no use once their process has ended.
pub(crate) const SCRATCH: &str = "scratch";
const LOGS_KEPT_FOR: Duration = Duration::from_secs(3600);

/// The directory with the logs of everything that this process has started.
pub fn log_dir() -> &'static Path {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        // In a PID namespace, a process's id neither names it nor tells which of the others have ended.
        if let Some(given) = std::env::var_os("CAPWASM_LOG_DIR") {
            return given.into();
        }
        let all = capwasm_artifacts::target_dir().join("testbed");
        tidy(&all);
        let program = std::env::current_exe().unwrap_or_default();
        let program = program.file_name().unwrap_or_default().to_string_lossy();
        let own = all.join(format!("{}-{}", program.split('-').next().unwrap_or_default(), std::process::id()));
        // An earlier process may have had this id.
        let _ = fs::remove_dir_all(&own);
        own
    });
    &DIRECTORY
}

/// Makes a new, numbered directory.
pub(crate) fn directory(name: &str) -> Result<PathBuf> {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    let path = log_dir().join(format!("{}-{name}", NEXT.fetch_add(1, Ordering::Relaxed)));
    fs::create_dir_all(path.join(SCRATCH)).with_context(|| format!("creating {}", path.display()))?;
    Ok(path)
}

/// Writes a file and returns its path.
pub(crate) fn write(directory: &Path, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
    let path = directory.join(name);
    fs::write(&path, content).with_context(|| format!("writing {}", path.display()))?;
    Ok(path)
}

/// Clears up after processes that have ended. A shared control plane is never dropped, so nobody else does.
fn tidy(all: &Path) {
    let children = |path: &Path| fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    for run in children(all) {
        let name = run.to_string_lossy();
        if Path::new("/proc").join(name.rsplit('-').next().unwrap_or_default()).exists() {
            continue;
        }
        let age = run.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > LOGS_KEPT_FOR) {
            let _ = fs::remove_dir_all(&run);
        }
        for directory in children(&run) {
            let _ = fs::remove_dir_all(directory.join(SCRATCH));
        }
    }
}
