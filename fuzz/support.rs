//! What the fuzz targets share.

use std::sync::Arc;

use cfn_evaluate::{
    Error,
    lookup::{self, Job},
    source::Source,
};

/// Evaluates and writes the result, as the addon does. Any error is fine but that of a bug.
pub fn evaluate(source: Arc<dyn Source>, job: Job) {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    match runtime.block_on(lookup::evaluate_template(source, job, true)) {
        Ok(recorded) => drop(serde_json::to_string(&recorded).unwrap()),
        Err(error) => assert!(!matches!(error, Error::Internal(_)), "{error}"),
    }
}
