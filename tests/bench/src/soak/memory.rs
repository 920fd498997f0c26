//! Whether the host's memory stays flat.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::controller::Controller;
use crate::usage::Processes;

const INTERVAL: Duration = Duration::from_millis(500);

/// The median of each quarter of the samples, in MiB. The first quarter is for warming up.
pub struct Trend([f64; 4]);

/// Samples the host's anonymous memory for as long as `work` takes.
pub async fn follow(host: &Controller, work: impl Future<Output = Result<()>>) -> Result<Trend> {
    let (mut work, mut samples) = (std::pin::pin!(work), Vec::new());
    loop {
        samples.push(host.usage(&Processes::now()?).anonymous_mib);
        if let Ok(outcome) = tokio::time::timeout(INTERVAL, &mut work).await {
            return outcome.map(|()| Trend::of(&samples));
        }
    }
}

impl Trend {
    fn of(samples: &[f64]) -> Self {
        let median = |quarter: usize| {
            let mut part = samples[samples.len() * quarter / 4..(samples.len() * (quarter + 1)).div_ceil(4)].to_vec();
            part.sort_by(f64::total_cmp);
            part[part.len() / 2]
        };
        Self(std::array::from_fn(median))
    }

    pub fn ensure_flat(&self, allowance_mib: f64) -> Result<()> {
        let [_, early, _, late] = self.0;
        ensure!(late - early <= allowance_mib, "memory grew by more than {allowance_mib} MiB; {self}");
        Ok(())
    }
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "anonymous MiB by quarter: {}", self.0.map(|median| format!("{median:.1}")).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_is_told_from_warming_up_and_from_a_spike() {
        let is_flat = |at: fn(f64) -> f64| Trend::of(&Vec::from_iter((0..100).map(f64::from).map(at))).ensure_flat(8.0);
        assert!(is_flat(|time| 2.0 * time.min(25.0)).is_ok());
        assert!(is_flat(|time| if time > 90.0 { 500.0 } else { 30.0 }).is_ok());
        assert!(is_flat(|time| 30.0 + time / 5.0).is_err());
        assert!(Trend::of(&[30.0]).ensure_flat(0.0).is_ok());
    }

    #[test]
    fn every_quarter_is_reported() {
        let trend = Trend::of(&[1.0, 9.0, 2.0, 3.0, 3.0, 3.0, 5.0, 4.0, 0.0, 4.5, 4.5, 4.5]);
        assert_eq!(trend.to_string(), "anonymous MiB by quarter: 2.0, 3.0, 4.0, 4.5");
    }
}
