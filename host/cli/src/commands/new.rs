//! `capwasm plugin new`

use crate::output;
use anyhow::{Result, ensure};
use capwasm_authoring::{Language, Name, Sdk};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// The provider's name. my-cloud gives my-cloud.wasm, and kinds such as MyCloudMachine
    name: Name,
    /// The language to write it in
    #[arg(long, value_enum, default_value = "rust")]
    lang: Lang,
    /// For Rust: capwasm's git URL, with #TAG or #COMMIT to pin it, or the path of a checkout [default: the checkout
    /// that this program was built in]
    #[arg(long, value_name = "URL|PATH")]
    sdk: Option<Sdk>,
    /// Where to write the project. No file there is overwritten [default: NAME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Lang {
    Rust,
    Go,
    Python,
}

pub fn run(Args { name, lang, sdk, dir }: Args) -> Result<ExitCode> {
    ensure!(sdk.is_none() || lang == Lang::Rust, "--sdk is for Rust; a project in Go or Python needs none");
    let language = match lang {
        Lang::Rust => Language::Rust(sdk),
        Lang::Go => Language::Go,
        Lang::Python => Language::Python,
    };
    let directory = dir.unwrap_or_else(|| name.as_str().into());
    capwasm_authoring::create(&name, language, &directory)?;
    output::print(&format!(
        "Wrote a provider into {}. Go there, and run:\n\n  \
         capwasm plugin build\n  \
         capwasm plugin test {}.wasm scenarios --sweep --quick\n",
        directory.display(),
        name.as_str()
    ))
}
