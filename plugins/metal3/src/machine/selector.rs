//! `spec.hostSelector`, whose operators are those of Kubernetes' selector syntax rather than of a LabelSelector.

use crate::api::invalid;
use crate::api::machine::{HostRequirement, HostSelector};
use capwasm_sdk::Result;
use capwasm_sdk::descriptor::{LabelTest, Selector};

pub fn from_spec(selector: Option<&HostSelector>) -> Result<Selector> {
    let Some(selector) = selector else { return Ok(Selector::default()) };
    let labels = selector.match_labels.iter().map(|(key, value)| Ok((key.clone(), LabelTest::In(vec![value.clone()]))));
    let expressions = selector.match_expressions.iter().enumerate().map(|(index, term)| {
        let test = test(term).map_err(|why| invalid(format!("spec.hostSelector.matchExpressions[{index}]: {why}")));
        Ok((term.key.clone(), test?))
    });
    labels.chain(expressions).collect()
}

pub fn test(HostRequirement { operator, values, .. }: &HostRequirement) -> std::result::Result<LabelTest, String> {
    let number =
        |value: &str| value.parse().map_err(|_| format!("operator {operator} needs an integer, not {value:?}"));
    match (operator.to_lowercase().as_str(), values.as_slice()) {
        ("=" | "==", [_]) | ("in", [_, ..]) => Ok(LabelTest::In(values.clone())),
        ("!=", [_]) | ("notin", [_, ..]) => Ok(LabelTest::NotIn(values.clone())),
        ("exists", []) => Ok(LabelTest::Exists),
        ("!", []) => Ok(LabelTest::Absent),
        ("gt", [value]) => number(value).map(LabelTest::Above),
        ("lt", [value]) => number(value).map(LabelTest::Below),
        ("=" | "==" | "!=" | "gt" | "lt", _) => Err(format!("operator {operator} needs exactly one value")),
        ("in" | "notin", _) => Err(format!("operator {operator} needs at least one value")),
        ("exists" | "!", _) => Err(format!("operator {operator} takes no values")),
        _ => Err(format!("operator {operator} is not one of =, ==, !=, in, notin, exists, !, gt, lt")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn matches(operator: &str, values: &[&str], label: Option<&str>) -> Result<bool> {
        let selector = json!({"matchExpressions": [{"key": "k", "operator": operator, "values": values}]});
        let labels = label.map(|value| ("k".to_owned(), value.to_owned())).into_iter().collect();
        Ok(from_spec(Some(&serde_json::from_value(selector).unwrap()))?.matches(&labels))
    }

    #[test]
    fn each_operator_has_its_meaning_in_any_case() {
        let labels = [None, Some("1"), Some("3"), Some("x")];
        for (operator, values, expected) in [
            ("=", &["1"][..], [false, true, false, false]),
            ("==", &["1"], [false, true, false, false]),
            ("!=", &["1"], [true, false, true, true]),
            ("In", &["1", "x"], [false, true, false, true]),
            ("NotIn", &["1", "x"], [true, false, true, false]),
            ("Exists", &[], [false, true, true, true]),
            ("!", &[], [true, false, false, false]),
            ("Gt", &["1"], [false, false, true, false]),
            ("lt", &["3"], [false, true, false, false]),
        ] {
            assert_eq!(labels.map(|label| matches(operator, values, label).unwrap()), expected, "{operator}");
        }
    }

    #[test]
    fn a_faulty_expression_is_named() {
        for (operator, values, why) in [
            ("DoesNotExist", &[][..], "is not one of =, ==, !=, in, notin, exists, !, gt, lt"),
            ("=", &["a", "b"], "needs exactly one value"),
            ("in", &[], "needs at least one value"),
            ("exists", &["a"], "takes no values"),
            ("gt", &["a"], "needs an integer, not \"a\""),
        ] {
            let expected = format!("spec.hostSelector.matchExpressions[0]: operator {operator} {why}");
            assert_eq!(matches(operator, values, None).unwrap_err().message, expected);
        }
    }

    proptest! {
        #![proptest_config(crate::fixtures::fixed_seed())]

        #[test]
        fn a_value_is_only_ever_text(value in ".{0,8}", label in proptest::option::of(".{0,2}")) {
            let equal = label.as_deref() == Some(&value);
            prop_assert_eq!(matches("in", &[&value], label.as_deref()), Ok(equal));
            prop_assert_eq!(matches("!=", &[&value], label.as_deref()), Ok(!equal));
        }
    }
}
