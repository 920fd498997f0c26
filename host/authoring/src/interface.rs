//! The files of `wit/`.

use crate::template::File;

macro_rules! interface {
    ($name:literal) => {
        File { path: concat!("wit/deps/capwasm-provider/", $name), text: include_str!(concat!("../../../wit/", $name)) }
    };
}

/// Each under its path in a project that needs them.
pub const FILES: &[File] =
    &[interface!("exports.wit"), interface!("imports.wit"), interface!("types.wit"), interface!("world.wit")];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_interface_is_here() {
        for entry in std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../wit").read_dir().unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let path = format!("wit/deps/capwasm-provider/{name}");
            assert_eq!(FILES.iter().any(|file| file.path == path), name.ends_with(".wit"), "{name}");
        }
    }
}
