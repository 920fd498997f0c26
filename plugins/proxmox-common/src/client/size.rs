//! Sizes and numbers as Proxmox writes them.

/// Reads a size such as `50G`.
pub fn bytes(text: &str) -> Option<u64> {
    let mut units = ['K', 'M', 'G', 'T'].into_iter().zip(1..);
    let (number, power) = units.find_map(|(unit, power)| Some((text.strip_suffix(unit)?, power))).unwrap_or((text, 0));
    let number: f64 = Some(number).filter(|number| is_decimal(number))?.parse().ok()?;
    Some((number * 1024f64.powi(power)) as u64)
}

pub fn is_decimal(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && text.replacen('.', "", 1).bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_a_plain_number_with_one_letter_is_a_size() {
        assert_eq!(bytes("1.5K"), Some(1536));
        for text in ["", "G", "50Gi", "50GB", "50g", "-1G", "1e3", "1.2.3", "inf", " 5G"] {
            assert_eq!(bytes(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_unit_is_1024_of_the_one_before(number in 0..8000u64, power in 0..5usize) {
            let text = format!("{number}{}", ["", "K", "M", "G", "T"][power]);
            prop_assert_eq!(bytes(&text), Some(number << (10 * power)));
        }
    }
}
