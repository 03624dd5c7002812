//! `lib/types/wire.ts` has the types that Rust declares. `UPDATE=1 cargo test --test wire` writes the file again.
#![allow(clippy::unwrap_used)]

use std::{env, fs, path::Path};

use cfn_evaluate::internals::{
    Cause, Response, Thrown,
    command::{Child, Circumstances, Data, Fault, Output, Plan, Stream, Streams},
};
use ts_rs::{Config, TS};

const HEADER: &str = "// Generated from Rust by `UPDATE=1 cargo test --test wire`. Do not edit.\n";

/// Rust has the comments.
fn declaration<T: TS>() -> String {
    let text = T::decl(&Config::default());
    let lines = text.lines().filter(|line| !["/**", "*"].iter().any(|mark| line.trim_start().starts_with(mark)));
    format!("export {}\n", lines.collect::<String>())
}

#[test]
fn the_committed_types_are_those_of_rust() {
    let declarations = [
        declaration::<Response>(),
        declaration::<Cause>(),
        declaration::<Thrown>(),
        declaration::<Stream>(),
        declaration::<Streams>(),
        declaration::<Plan>(),
        declaration::<Circumstances>(),
        declaration::<Fault>(),
        declaration::<Data>(),
        declaration::<Child>(),
        declaration::<Output>(),
    ];
    let generated = format!("{HEADER}{}", declarations.concat());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("lib/types/wire.ts");
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap().replace("\r\n", "\n"), generated);
}
