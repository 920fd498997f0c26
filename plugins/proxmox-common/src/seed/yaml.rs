//! YAML for cloud-init, which reads version 1.1 and may first run the text through Jinja.
//!
//! General writers leave `0640` or a MAC address unquoted, or escape and fold the text inside `{{ }}`. This one quotes
//! all text, except what has several lines or Jinja in it: that goes into a literal block, where nothing is escaped.

use regex_lite::Regex;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

pub fn write(value: &Value) -> String {
    let mut text = String::new();
    write_value(value, 0, &mut text);
    text.trim_start().to_owned() + "\n"
}

/// Reads YAML, keeping a file mode such as `0640` as text. An error shows none of the input, which is secret.
pub fn read(text: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! { leading_zero_numbers_as_strings: true, with_snippet: false };
    serde_saphyr::from_str_with_options(&with_text_quoted(text), options)
        .map_err(|error| error.location().map_or("not YAML".to_owned(), |at| format!("not YAML at line {}", at.line())))
}

/// Reads a Jinja template. That need not be YAML yet, as `a: {{ b }}` is not, so words stand in for its expressions.
pub fn read_template(text: &str) -> Result<Value, String> {
    const WORD: &str = "capwasm_jinja_";
    let (mut plain, mut expressions, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, from)) = rest.split_once("{{")
        && let Some((inside, after)) = from.split_once("}}")
    {
        plain += &format!("{before}{WORD}{}_", expressions.len());
        expressions.push(format!("{{{{{inside}}}}}"));
        rest = after;
    }
    let restore = |text: &str| {
        let numbered = expressions.iter().enumerate();
        numbered.fold(text.to_owned(), |text, (at, expression)| text.replace(&format!("{WORD}{at}_"), expression))
    };
    read(&(plain + rest)).map(|value| map_text(value, &restore))
}

fn map_text(value: Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_text(item, change)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, field)| (change(&key), map_text(field, change))).collect()
        }
        other => other,
    }
}

/// Quotes the bare words, such as `y` and `1e3`, that are text to cloud-init and something else to our reader.
fn with_text_quoted(text: &str) -> String {
    const TYPED_HERE: &str = r"(?i)^(y|n|yes|no|on|off|true|false|null|[-+]?(\.?(inf|nan)|[0-9.][0-9a-fox_.+-]*))$";
    const TYPED_THERE: &str = concat!(
        "^([Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE|[Nn]ull|NULL",
        r"|[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*(\.[0-9_]*([eE][-+][0-9]+)?)?)|\.[0-9][0-9_]*([eE][-+][0-9]+)?)$",
    );
    let (Ok(typed_here), Ok(typed_there)) = (Regex::new(TYPED_HERE), Regex::new(TYPED_THERE)) else {
        return text.to_owned();
    };
    let (mut out, mut done) = (String::new(), 0);
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        if let (Event::Scalar(word, ScalarStyle::Plain, _, None), Some(range)) = (event, span.byte_range())
            && typed_here.is_match(&word)
            && !typed_there.is_match(&word)
            && text.get(range.clone()) == Some(&*word)
        {
            out += &format!("{}'{word}'", &text[done..range.start]);
            done = range.end;
        }
    }
    out + &text[done..]
}

/// Continues a line that ends in `:` or `-`.
fn write_value(value: &Value, depth: usize, out: &mut String) {
    let new_line = format!("\n{}", "  ".repeat(depth));
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                *out += &format!("{new_line}{}:", if is_word(key) { key.clone() } else { quoted(key) });
                write_value(field, depth + 1, out);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                *out += &format!("{new_line}-");
                write_value(item, depth + 1, out);
            }
        }
        Value::String(text) if suits_a_block(text) => {
            let (header, body) = text.strip_suffix('\n').map_or((" |-", text.as_str()), |body| (" |+", body));
            *out += header;
            for line in body.split('\n') {
                *out += if line.is_empty() { "\n" } else { &new_line };
                *out += line;
            }
        }
        Value::String(text) => *out += &format!(" {}", quoted(text)),
        other => *out += &format!(" {other}"),
    }
}

fn is_word(key: &str) -> bool {
    const SPECIAL: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    key.starts_with(|first: char| first.is_ascii_lowercase())
        && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte))
        && !SPECIAL.contains(&key)
}

fn suits_a_block(text: &str) -> bool {
    ["\n", "{{", "{%"].iter().any(|mark| text.contains(mark))
        && !text.trim_start_matches('\n').starts_with([' ', '\t'])
        && !text.trim_start_matches('\n').is_empty()
        && text.chars().all(|character| matches!(character, '\n' | '\t') || is_printable(character))
}

fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if is_printable(character) => character.to_string(),
        _ => format!("\\u{:04x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    #[test]
    fn text_is_quoted_and_jinja_is_left_as_it_was_written() {
        let value = json!({"mode": "0640", "on": ["yes", r#"echo {{ ds["a"] | default('b') }}"#]});
        let expected = "mode: \"0640\"\n\"on\":\n  - \"yes\"\n  - |-\n    echo {{ ds[\"a\"] | default('b') }}\n";
        assert_eq!(write(&value), expected);
    }

    #[test]
    fn a_file_mode_is_read_as_text() {
        assert_eq!(read("permissions: 0640").unwrap(), json!({"permissions": "0640"}));
    }

    #[test]
    fn a_bare_word_has_the_type_that_cloud_init_gives_it() {
        let expected = json!(["ü", "y", "N", "1e3", "0o17", "tRUE", "1.2.3", true, false, 12, 1.5, null]);
        assert_eq!(read("[ü, y, N, 1e3, 0o17, tRUE, 1.2.3, yes, Off, 12, 1.5, null]").unwrap(), expected);
    }

    #[test]
    fn an_error_gives_the_line_and_none_of_the_text() {
        assert_eq!(read("a: 1\ntoken: \"secret\" x\n").unwrap_err(), "not YAML at line 2");
    }

    fn document() -> impl Strategy<Value = Value> {
        let text = || prop_oneof!["[ \t\n\r#:'\"{}%|a0\\\\\u{85}\u{2028}-]{0,8}", "[ \n{a#]{0,8}", ".{0,8}"];
        let scalar = prop_oneof![text().prop_map(Value::from), any::<i32>().prop_map(Value::from), Just(json!(true))];
        let fields = move |inner| prop::collection::btree_map(text(), inner, 0..4).prop_map(|fields| json!(fields));
        let value = scalar.prop_recursive(3, 24, 3, move |inner| {
            prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), fields(inner)]
        });
        fields(value.boxed())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_written_reads_back_the_same(value in document()) {
            prop_assert_eq!(read(&write(&value)), Ok(value));
        }
    }
}
