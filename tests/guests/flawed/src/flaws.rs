use capwasm_sdk::prelude::*;

pub const FLAW: &str = "flaw";
pub const FLAWS: [&str; 19] = [
    "none",
    "creates-before-recording",
    "reads-error-as-absence",
    "reads-empty-object-as-absence",
    "finds-by-uid",
    "forgets-child",
    "writes-on-every-pass",
    "deletes-only-what-it-recorded",
    "deletes-what-is-not-its-own",
    "shows-password",
    "writes-unknown-field",
    "finds-by-name",
    "finds-by-mark-alone",
    "trusts-provider-id",
    "needs-bootstrap-data-to-delete",
    "believes-any-installation",
    "reads-missing-record-as-absence",
    "falls-back-on-name",
    "leaves-helper-unowned",
];

/// Each use marks a bug.
pub fn has<K: Resource>(pass: &Pass<K>, flaw: &str) -> bool {
    assert!(FLAWS.contains(&flaw));
    pass.setting(FLAW) == flaw
}
