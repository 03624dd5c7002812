//! Any snapshot is replayed, or refused.
#![no_main]

use cfn_evaluate::{eval::Scope, lookup::Job, source::snapshot::Snapshot};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(snapshot) = Snapshot::read(text) else { return };
    let scope = Scope { stack: snapshot.stack_name.clone(), ..Scope::default() };
    if let Ok(source) = snapshot.replay() {
        cfn_evaluate_fuzz::evaluate(source, Job { scope, nested: true, ..Job::default() });
    }
});
