//! What the command says about an environment besides its variables, and about `--get` besides its value.

use serde::Serialize;

use super::Flags;
use crate::{ResourceEnvironment, ResourceValue, report::Code, template::Text};

#[derive(Serialize)]
pub struct EnvironmentReview {
    warnings: Vec<String>,
    missing: Vec<Missing>,
}

#[derive(Serialize)]
struct Missing {
    name: Option<Text>,
    path: String,
    code: Code,
    reason: String,
}

pub fn review_environment(environment: &ResourceEnvironment, flags: &Flags) -> EnvironmentReview {
    let audience = flags.audience();
    let missing = environment.unresolved.iter().map(|variable| Missing {
        name: variable.name.clone(),
        path: variable.report.path(),
        code: variable.report.code(),
        reason: variable.report.reason(audience),
    });
    EnvironmentReview {
        warnings: environment.warnings.iter().map(|warning| warning.sentence(audience)).collect(),
        missing: missing.collect(),
    }
}

pub fn review_value(found: &ResourceValue, flags: &Flags) -> EnvironmentReview {
    let audience = flags.audience();
    let missing = found.unresolved.iter().map(|report| Missing {
        name: Some(found.name.as_str().into()),
        path: report.path(),
        code: report.code(),
        reason: report.reason(audience),
    });
    EnvironmentReview {
        warnings: found.warnings.iter().map(|warning| warning.sentence(audience)).collect(),
        missing: missing.collect(),
    }
}
