//! Suggestions for names that were mistyped.

/// No name of a field or a resource is longer, and comparing takes the product of two lengths.
const MAX_NAME_BYTES: usize = 512;
const LEAST_SIMILARITY: f64 = 0.5;

/// The choice that was most likely meant, unless none is near.
pub fn nearest<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = given.to_lowercase();
    let similarity = |choice: &str| strsim::normalized_damerau_levenshtein(&lower, &choice.to_lowercase());
    let comparable = choices.into_iter().filter(|one| *one != given && one.len().max(given.len()) <= MAX_NAME_BYTES);
    let near = comparable.map(|choice| (similarity(choice), choice)).filter(|(score, _)| *score >= LEAST_SIMILARITY);
    near.min_by(|(one, _), (other, _)| other.total_cmp(one)).map(|(_, choice)| choice)
}

/// The end of a message about an unknown name, such as `; did you mean "fast"?`. It is empty if no choice is near.
pub fn did_you_mean<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    nearest(given, choices).map(|choice| format!("; did you mean {choice:?}?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_the_nearest_name_and_a_stranger_none() {
        let choices = ["VM Network", "ubuntu-2404", "ubuntu-2204-kube"];
        for (given, meant) in [("vm network", Some("VM Network")), ("ubunut-2404", Some("ubuntu-2404")), ("x", None)] {
            assert_eq!(nearest(given, choices), meant);
        }
    }
}
