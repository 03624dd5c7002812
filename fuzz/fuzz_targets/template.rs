//! Any text is read and evaluated, or refused.
#![no_main]

use cfn_evaluate::{
    lookup::Job,
    source::snapshot,
    template::{self, json},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(template) = template::read_text(text) {
        // A snapshot keeps some values as this text.
        assert!(json::parse(&template.root.to_string()).is_ok());
        cfn_evaluate_fuzz::evaluate(snapshot::nothing(), Job { local: Some(template.into()), ..Job::default() });
    }
});
