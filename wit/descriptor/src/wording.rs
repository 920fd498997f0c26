//! serde's complaints, for people who wrote YAML and need not know Rust.

/// The problem, with the Rust type that it may end in described as a value.
pub fn without_rust_types(problem: impl ToString) -> String {
    let problem = problem.to_string();
    let Some((given, wanted)) = problem.rsplit_once(", expected ") else { return problem };
    let wanted = match wanted {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number of 0 or more",
        "i8" => "a whole number from -128 to 127",
        "i16" => "a whole number from -32768 to 32767",
        "i32" => "a whole number from -2147483648 to 2147483647",
        "i64" | "isize" => "a whole number",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        _ if wanted.starts_with("struct ") => "a map",
        _ => return problem,
    };
    format!("{given}, expected {wanted}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    fn problem<T: DeserializeOwned>(value: Value) -> String {
        without_rust_types(serde_json::from_value::<T>(value).err().unwrap())
    }

    #[test]
    fn a_range_is_the_one_that_the_type_has() {
        macro_rules! assert_ranges {
            ($($type:ty),*) => {$(
                let (least, most) = (i64::from(<$type>::MIN), i64::from(<$type>::MAX));
                for beyond in [least - 1, most + 1] {
                    let wanted = format!("integer `{beyond}`, expected a whole number from {least} to {most}");
                    assert_eq!(problem::<$type>(json!(beyond)), format!("invalid value: {wanted}"));
                }
            )*};
        }
        assert_ranges!(u8, u16, u32, i8, i16, i32);
    }

    #[test]
    fn only_the_type_is_reworded() {
        assert_eq!(problem::<crate::Setting>(json!(1)), "invalid type: integer `1`, expected a map");
        assert_eq!(problem::<Vec<u8>>(json!(1)), "invalid type: integer `1`, expected a list");
        assert_eq!(
            problem::<f64>(json!(", expected u8")),
            r#"invalid type: string ", expected u8", expected a number"#
        );
        assert_eq!(problem::<bool>(json!(1)), "invalid type: integer `1`, expected a boolean");
    }
}
