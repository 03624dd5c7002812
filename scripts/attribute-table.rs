//! Writes `docs/attribute-table.md`, `docs/problem-table.md` and `docs/update-table.md`.

use cfn_evaluate::internals::resource_types::{catalog, failures::problem_catalog, update_catalog};

fn main() -> std::io::Result<()> {
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/attribute-table.md"), catalog())?;
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/problem-table.md"), problem_catalog())?;
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/update-table.md"), update_catalog())
}
