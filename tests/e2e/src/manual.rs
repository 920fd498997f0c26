//! The manual's commands, and a user's shell in which to follow them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use capwasm_artifacts::{build, root, target_dir};
use capwasm_testbed::{Kube, Variables, quoted, variables, wait};
use tempfile::TempDir;

/// Where capwasm is installed, in the home.
pub const INSTALLED: &str = ".local/lib/capwasm";

/// The blocks of commands between a heading and the next.
pub fn commands(page: &str, heading: &str) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(root().join("docs").join(page))?;
    let rest = text.split_once(&format!("# {heading}\n")).with_context(|| format!("{page} lacks {heading}"))?.1;
    let section = rest.split("\n##").next().unwrap_or_default();
    let blocks = section.split("```sh\n").skip(1).filter_map(|block| Some(block.split_once("```")?.0.to_owned()));
    let blocks = Vec::from_iter(blocks);
    ensure!(!blocks.is_empty(), "{page} has no commands under {heading}");
    Ok(blocks)
}

/// A shell in an empty home, away from the checkout. Of the caller's environment it has only `PATH`, with
/// `~/.local/bin`, kubectl, clusterctl and helm first.
pub struct Shell {
    pub variables: Variables,
    home: TempDir,
}

impl Shell {
    pub fn new(kubeconfig: &Path) -> Result<Self> {
        let (home, usual) = (tempfile::tempdir()?, std::env::var_os("PATH").unwrap_or_default());
        let first = [
            home.path().join(".local/bin"),
            build::tools("kube")?,
            build::tools("cluster-api")?,
            build::tools("helm")?,
        ];
        let variables = variables([
            ("PATH", &*std::env::join_paths(first.into_iter().chain(std::env::split_paths(&usual)))?.to_string_lossy()),
            ("HOME", &home.path().to_string_lossy()),
            ("KUBECONFIG", &kubeconfig.to_string_lossy()),
            ("CLUSTERCTL_DISABLE_VERSIONCHECK", "true"),
            ("CAPWASM_CACHE_DIR", &target_dir().join("compile-cache").to_string_lossy()),
        ]);
        Ok(Self { variables, home })
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.variables.insert(name.to_owned(), value.as_ref().display().to_string());
    }

    /// A path in the home, which is also the working directory.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative)
    }

    /// Writes a file there, with the directories above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(relative);
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(&path, content)?;
        Ok(path)
    }

    /// Returns the script's standard output. An error has its messages too.
    pub async fn run(&self, script: &str) -> Result<String> {
        let mut shell = tokio::process::Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", script]).current_dir(&self.home).env_clear().envs(&self.variables);
        let output = tokio::time::timeout(wait::PATIENCE, shell.kill_on_drop(true).output()).await;
        let output = output.with_context(|| script.to_owned())??;
        let [printed, said] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "{script} failed:\n{printed}{said}");
        Ok(printed.into_owned())
    }

    /// Runs every command under a heading of the manual.
    pub async fn follow(&self, page: &str, heading: &str) -> Result<String> {
        self.run(&commands(page, heading)?.concat()).await
    }

    /// From now on, commands go to the cluster and the namespace of `kube`.
    pub async fn switch_to(&mut self, kube: &Kube) -> Result<()> {
        let kubeconfig = self.write(".kube/config", std::fs::read(kube.kubeconfig())?)?;
        self.set("KUBECONFIG", kubeconfig);
        self.run(&format!("kubectl config set-context --current --namespace {}", kube.namespace())).await.map(drop)
    }

    /// Installs the tests' build of capwasm, with the plugins that have been built, as `make install` would.
    pub async fn install(&self) -> Result<()> {
        let paths = [root().join("scripts/dist.sh"), build::host()?, target_dir().join("plugins")];
        let [script, host, plugins] = paths.map(|path| quoted(&path.to_string_lossy()));
        self.run(&format!("{script} install {host} .local {plugins}")).await.map(drop)
    }

    /// Installs capwasm with the manual's command, from a git URL that has the checkout's files as they are now. It
    /// takes the unoptimised build that is in `target`.
    pub async fn install_from_git(&mut self, target: &Path) -> Result<()> {
        self.set("CHECKOUT", root());
        self.run(
            r#"git init --quiet --bare source.git
            export GIT_DIR=$HOME/source.git GIT_WORK_TREE=$CHECKOUT
            git add --all
            git -c user.name=test -c user.email=test@localhost commit --quiet --message Source"#,
        )
        .await?;
        self.set("SOURCE", format!("file://{}", self.path("source.git").display()));
        self.set("CARGO_TARGET_DIR", target);
        self.variables.extend(variables([("CAPWASM_PROFILE", "debug"), ("CAPWASM_BUILT", "1")]));
        self.run(&commands("operations.md", "Install")?[1]).await?;
        self.run("rm -rf capwasm source.git").await.map(drop)
    }
}
