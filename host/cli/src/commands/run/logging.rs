//! The log, on standard error.

use std::io::IsTerminal;
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[command(next_help_heading = "Logging (RUST_LOG overrides -v)")]
pub struct LoggingArgs {
    /// How much to log, from 0 for only warnings and audit lines, to 4 for each reconcile and plugins' debug lines
    #[arg(short, long, value_name = "LEVEL", default_value_t = 2)]
    v: u8,
    /// The format of the log. With json, each line is one object
    #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = ["text", "json"])]
    logging_format: String,
}

impl LoggingArgs {
    pub fn start(&self) {
        let levels = match self.v {
            0 => "warn,audit=info",
            1..=3 => "info",
            4.. => "info,capwasm=debug,plugin=debug",
        };
        // The Kubernetes client logs each failed request, which the host reports once and in context.
        let filter =
            EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(format!("{levels},kube_client=off")));
        let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        if self.logging_format == "json" {
            subscriber.json().flatten_event(true).init();
        } else {
            subscriber.with_ansi(std::io::stderr().is_terminal()).init();
        }
    }
}
