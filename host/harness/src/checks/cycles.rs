//! Shortens a trace in which the same passes or calls come round again and again.

/// In lines.
const LONGEST_CYCLE: usize = 200;
const LEAST_ROUNDS: usize = 3;

/// The trace with each cycle's first round, and a line in place of the others.
pub fn folded(trace: &[String]) -> Vec<String> {
    let shapes = Vec::from_iter(trace.iter().map(|line| shape(line)));
    let (mut shown, mut at) = (Vec::new(), 0);
    while at < trace.len() {
        let rest = &shapes[at..];
        let rounds = |length: usize| rest.chunks_exact(length).take_while(|round| **round == rest[..length]).count();
        let cycles = (1..=LONGEST_CYCLE).map(|length| (length, rounds(length)));
        // Of those that cover as much, the last is taken, and it should be the shortest.
        let cycles = cycles.filter(|(_, rounds)| *rounds >= LEAST_ROUNDS).rev();
        let (length, rounds) = cycles.max_by_key(|(length, rounds)| length * rounds).unwrap_or((1, 1));
        if rounds == 1 {
            shown.push(trace[at].clone());
        } else {
            shown.extend_from_slice(&trace[at..at + length]);
            let lines =
                if length == 1 { "the last line comes".to_owned() } else { format!("the last {length} lines come") };
            shown.push(format!("  ... {lines} {} more times", rounds - 1));
        }
        at += length * rounds;
    }
    shown
}

/// A line without the time of its pass or the number of its call.
fn shape(line: &str) -> &str {
    let is_stamp = |word: &str| word.trim_start_matches('#').trim_end_matches('s').parse::<f64>().is_ok();
    line.trim_start().split_once(' ').filter(|(first, _)| is_stamp(first)).map_or(line, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_shown_once_and_all_around_it_stays() {
        let pass = |n: usize| [format!("  {n}.0s M/m1: waiting"), format!("    #{} GET /a: 200", n + 1)];
        let mut trace = vec!["step".to_owned()];
        trace.extend((0..12).flat_map(pass));
        trace.extend(["  12.0s M/m1: done", "    #13 GET /m1: 200", "    #14 GET /m2: 200"].map(str::to_owned));
        let note = ["  ... the last 2 lines come 11 more times".to_owned()];
        assert_eq!(folded(&trace), [&trace[..3], &note, &trace[25..]].concat());
        assert_eq!(folded(&trace[..5]), trace[..5]);
    }
}
