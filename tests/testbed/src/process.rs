//! Child processes that never outlive this one.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{LazyLock, Mutex, MutexGuard, mpsc};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, getpid, getppid, kill_process, set_parent_process_death_signal};

use crate::wait;

/// A running program, killed when this is dropped.
pub struct Process {
    child: Mutex<Child>,
    log: PathBuf,
}

impl Process {
    /// Starts a program, with its output appended to `log`.
    pub fn spawn(mut command: Command, log: &Path) -> Result<Self> {
        command.stdin(std::process::Stdio::null()).stdout(append(log)?);
        Self::spawn_with_own_stdio(command, log)
    }

    /// Like `spawn`, but only standard error goes to the log.
    pub(crate) fn spawn_with_own_stdio(mut command: Command, log: &Path) -> Result<Self> {
        let program = command.get_program().display().to_string();
        // In a group of its own, Ctrl-C reaches only us, and we stop things in order.
        command.stderr(append(log)?).process_group(0);
        die_with_parent(&mut command);
        let child = spawn_from_lasting_thread(command).with_context(|| format!("starting {program}"))?;
        Ok(Self { child: Mutex::new(child), log: log.to_owned() })
    }

    /// The process id.
    pub fn id(&self) -> u32 {
        self.child().id()
    }

    /// Everything that it has logged.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Fails, with the end of the log, if the process has ended. Inside [`wait::until`] that ends the wait.
    pub fn ensure_running(&self) -> Result<()> {
        let Some(status) = self.child().try_wait()? else { return Ok(()) };
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        let tail = lines[lines.len().saturating_sub(15)..].join("\n");
        Err(wait::give_up(format!("the process behind {} has ended ({status}):\n{tail}", self.log.display())))
    }

    /// Sends a signal, unless the process has ended.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        let mut child = self.child();
        if child.try_wait()?.is_none() {
            kill_process(Pid::from_child(&child), signal)?;
        }
        Ok(())
    }

    /// Waits for the process to end.
    pub async fn exit_status(&self) -> Result<ExitStatus> {
        let what = format!("the process behind {} to end", self.log.display());
        wait::until(&what, || async { self.child().try_wait()?.context("it is running") }).await
    }

    pub(crate) fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().expect("nothing panics under this lock")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = self.child();
        let _ = child.kill();
        let _ = child.wait();
    }
}

/// Runs a short-lived tool, and returns what it printed.
pub(crate) async fn output(mut command: tokio::process::Command) -> Result<String> {
    let line = std::iter::once(command.as_std().get_program()).chain(command.as_std().get_args());
    let line = line.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    die_with_parent(command.as_std_mut());
    let output = tokio::time::timeout(wait::PATIENCE, command.kill_on_drop(true).output()).await;
    let output = output.with_context(|| format!("waiting for {line}"))?.with_context(|| format!("starting {line}"))?;
    ensure!(output.status.success(), "{line} failed: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(String::from_utf8(output.stdout)?)
}

pub(crate) fn append(log: &Path) -> Result<File> {
    File::options().create(true).append(true).open(log).with_context(|| format!("opening {}", log.display()))
}

#[allow(unsafe_code, reason = "the death signal can only be asked for in the child")]
fn die_with_parent(command: &mut Command) {
    let parent = getpid();
    // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            set_parent_process_death_signal(Some(Signal::KILL))?;
            if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) }
        });
    }
}

/// The death signal comes when the thread that spawned the child ends, and each test has a thread of its own.
fn spawn_from_lasting_thread(command: Command) -> io::Result<Child> {
    type Order = (Command, mpsc::Sender<io::Result<Child>>);
    static SPAWNER: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
        let (sender, orders) = mpsc::channel::<Order>();
        std::thread::spawn(move || {
            for (mut command, reply) in orders {
                let _ = reply.send(command.spawn());
            }
        });
        sender
    });
    let (reply, child) = mpsc::channel();
    SPAWNER.send((command, reply)).map_err(|error| io::Error::other(error.to_string()))?;
    child.recv().map_err(io::Error::other)?
}

/// Quotes a text so that a shell reads it as one plain word.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_child_outlives_the_thread_that_started_it_but_not_its_handle() -> Result<()> {
        let log = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut sleep = Command::new("sleep");
        sleep.arg("600");
        let process = std::thread::scope(|scope| scope.spawn(|| Process::spawn(sleep, &log)).join().unwrap())?;
        wait::throughout(Duration::from_millis(500), "it runs", || async { process.ensure_running() }).await?;

        let entry = PathBuf::from(format!("/proc/{}", process.id()));
        drop(process);
        assert!(!entry.exists());
        Ok(())
    }
}
