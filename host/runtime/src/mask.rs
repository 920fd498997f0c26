//! Keeps secrets out of logs, events, conditions and recordings. It guards against accidents, not malice.

use base64::{Engine, prelude::*};
use capwasm_contract::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::{collections::BTreeSet, sync::OnceLock};

pub const MASK: &str = "[masked]";

/// Shorter values are everywhere in ordinary text.
const SHORTEST: usize = 4;
const SHORTEST_LINE: usize = 16;
/// These bound what a plugin can make the host hold and search for. Documents, which are the secrets longer than
/// `LONGEST_VALUE`, have an allowance of their own, so that they never crowd out a password.
const LONGEST_VALUE: usize = 4 << 10;
const MAX_VALUE_BYTES: usize = 256 << 10;
const MAX_DOCUMENT_BYTES: usize = 2 << 20;
const MAX_SPELLINGS: usize = 20_000;
const SENSITIVE_WORDS: [&str; 8] = ["auth", "cookie", "key", "pass", "secret", "session", "signature", "token"];

/// The secrets that one call has seen.
#[derive(Default)]
pub struct Masker {
    secrets: BTreeSet<Vec<u8>>,
    value_bytes: usize,
    document_bytes: usize,
    // Most calls mask no text at all, so spellings are worked out on first use.
    spellings: OnceLock<BTreeSet<String>>,
}

impl Masker {
    pub fn add(&mut self, secret: &[u8]) {
        let is_worth_it = secret.trim_ascii().len() >= SHORTEST && !matches!(secret, b"true" | b"false");
        let (used, max) = match secret.len() {
            ..=LONGEST_VALUE => (&mut self.value_bytes, MAX_VALUE_BYTES),
            _ => (&mut self.document_bytes, MAX_DOCUMENT_BYTES),
        };
        if is_worth_it && *used + secret.len() <= max && self.secrets.insert(secret.to_vec()) {
            *used += secret.len();
            self.spellings.take();
        }
    }

    /// Adds the value of a header that carries credentials, with and without its scheme or cookie name.
    pub fn add_header(&mut self, name: &str, value: &str) {
        if !is_sensitive(name) || name.eq_ignore_ascii_case("www-authenticate") {
            return;
        }
        let parts = if name.eq_ignore_ascii_case("set-cookie") { 1 } else { usize::MAX };
        for part in value.split(';').take(parts).map(str::trim) {
            let bare = part.split_once([' ', '=']).map_or(part, |(_, rest)| rest.trim_matches('"'));
            self.add(part.as_bytes());
            if bare.len() >= 2 * SHORTEST {
                self.add(bare.as_bytes());
            }
        }
    }

    pub fn mask(&self, text: &str) -> String {
        if text.len() < SHORTEST {
            return text.to_owned();
        }
        let occurrences =
            self.spellings().iter().filter(|spelling| spelling.len() <= text.len()).flat_map(|spelling| {
                text.match_indices(spelling.as_str()).map(|(start, found)| (start, start + found.len()))
            });
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in occurrences.collect::<BTreeSet<_>>() {
            if start >= done {
                masked.push_str(&text[done..start]);
                masked.push_str(MASK);
            }
            done = done.max(end);
        }
        masked + &text[done..]
    }

    fn spellings(&self) -> &BTreeSet<String> {
        self.spellings.get_or_init(|| {
            let mut secrets = Vec::from_iter(&self.secrets);
            secrets.sort_by_key(|secret| secret.len());
            let wholes = secrets.iter().flat_map(|secret| whole_spellings(secret));
            let parts = secrets.iter().filter_map(|secret| str::from_utf8(secret).ok()).flat_map(part_spellings);
            wholes.chain(parts).filter(|spelling| spelling.len() >= SHORTEST).take(MAX_SPELLINGS).collect()
        })
    }

    /// Masks text for a log line or condition: cut to `max` bytes, and with control characters spelt out.
    pub fn display(&self, text: &str, max: usize) -> String {
        // Cut with room to spare first, so that a secret across the final cut is still found.
        let mut masked = self.mask(&text[..text.floor_char_boundary(max + (64 << 10))]);
        masked.truncate(masked.floor_char_boundary(max));
        printable(&masked)
    }
}

fn is_sensitive(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SENSITIVE_WORDS.iter().any(|word| name.contains(word))
}

fn whole_spellings(secret: &[u8]) -> Vec<String> {
    let trimmed = secret.trim_ascii();
    let mut found = text_spellings(&String::from_utf8_lossy(trimmed));
    if trimmed != secret || str::from_utf8(secret).is_err() {
        found.extend(encodings(secret));
    }
    found
}

/// A document's long lines, and the values of its sensitive fields.
fn part_spellings(text: &str) -> impl Iterator<Item = String> {
    let is_document = text.trim().contains('\n');
    text.lines().map(str::trim).filter(move |_| is_document).flat_map(|line| {
        let field = line.split_once([':', '=']).filter(|(name, _)| is_sensitive(name));
        let value = field.map(|(_, value)| text_spellings(value.trim_matches([' ', '"', '\'', ','])));
        (line.len() >= SHORTEST_LINE).then(|| line.to_owned()).into_iter().chain(value.unwrap_or_default())
    })
}

/// The ways in which a text may turn up in another.
fn text_spellings(value: &str) -> Vec<String> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    if value.len() < SHORTEST {
        return Vec::new();
    }
    let json = serde_json::json!(value).to_string();
    let xml = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let url = utf8_percent_encode(value, RESERVED).to_string();
    let mut found = vec![value.to_owned(), json[1..json.len() - 1].to_owned(), url.replace("%20", "+"), url];
    found.extend([xml.replace('"', "&quot;").replace('\'', "&apos;"), xml]);
    found.extend(encodings(value.as_bytes()));
    found.dedup();
    found
}

/// Base64 of the secret alone, and the characters that it alone decides at each offset inside a longer text.
fn encodings(secret: &[u8]) -> Vec<String> {
    let mut found = vec![BASE64_STANDARD.encode(secret)];
    for offset in 0..3 {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], secret].concat());
        let decided = encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6).unwrap_or_default();
        found.extend([decided.to_owned(), decided.replace('+', "-").replace('/', "_")]);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn masker(secrets: &[&str]) -> Masker {
        let mut masker = Masker::default();
        secrets.iter().for_each(|secret| masker.add(secret.as_bytes()));
        masker
    }

    #[test]
    fn a_secret_is_masked_in_every_usual_spelling() {
        let masker = masker(&["p&ss \"word\"\n"]);
        for text in [
            "p&ss \"word\"",
            "p&ss \\\"word\\\"",
            "p%26ss%20%22word%22",
            "p%26ss+%22word%22",
            "p&amp;ss &quot;word&quot;",
            "cCZzcyAid29yZCIK",
        ] {
            assert_eq!(masker.mask(&format!("<{text}>")), "<[masked]>");
        }
    }

    #[test]
    fn overlapping_secrets_leave_nothing_of_either() {
        assert_eq!(masker(&["abcdef", "defghi"]).mask("1 abcdefghi 2"), "1 [masked] 2");
    }

    #[test]
    fn a_document_gives_up_its_long_lines_and_sensitive_fields_but_not_its_words() {
        let masker = masker(&["name: web\npassword: 'hunter2'\n  MIIEvQIBADANBgkqhkiG9w0\n"]);
        assert_eq!(masker.mask("web hunter2 MIIEvQIBADANBgkqhkiG9w0"), "web [masked] [masked]");
    }

    #[test]
    fn huge_secrets_neither_swamp_the_host_nor_crowd_out_a_password() {
        let lines: String = (0..50_000).map(|line| format!("key: {line:012}\n")).collect();
        let masker = masker(&[&"x".repeat(32 << 20), &lines, &lines[1..], &lines[2..], "hunter22"]);
        assert_eq!(masker.mask("hunter22"), MASK);
        assert!(masker.document_bytes <= MAX_DOCUMENT_BYTES && masker.spellings().len() <= MAX_SPELLINGS);
    }

    #[test]
    fn credentials_in_headers_are_masked_without_their_wrapping() {
        let mut masker = Masker::default();
        masker.add_header("Authorization", "Bearer 0123456789");
        masker.add_header("set-cookie", "id=\"abcdefghij\"; Path=/some/path");
        masker.add_header("Content-Type", "application/json");
        assert_eq!(
            masker.mask("0123456789 abcdefghij /some/path application/json"),
            "[masked] [masked] /some/path application/json"
        );
    }

    #[test]
    fn displayed_text_is_one_short_line_even_with_a_secret_across_the_cut() {
        assert_eq!(masker(&["hunter22"]).display("a\n\x1bhunter22", 7), "a\\n\\u{1b}[mas");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_secret_inside_longer_text_is_masked_plain_or_in_base64(before in ".{0,5}", secret in "[!-~é]{6,20}", after in ".{0,5}") {
            let (masker, text) = (masker(&[&secret]), format!("{before}{secret}{after}"));
            prop_assert!(!masker.mask(&text).contains(&secret));
            prop_assert!(masker.mask(&BASE64_STANDARD.encode(&text)).contains(MASK));
        }
    }
}
