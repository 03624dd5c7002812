//! Walks again where stacks write each other's SSM parameters in a circle. The sources keep their answers, so a
//! further walk costs no call that the first has made.

use std::sync::Arc;

use super::{
    Options, Root, Walk,
    walk::{Walked, Work},
};
use crate::{
    error::Error,
    source::Source,
    stack::{Engine, Settings},
};

/// Gives the first walk whose assumptions hold. A replay makes the same walks, so `note_reads` is given each of them.
pub(super) async fn walk_until_settled<W: Work, Run: Future<Output = Result<Walked<W>, Error>>>(
    mut settings: Settings,
    options: &Options,
    sources: Vec<Arc<dyn Source>>,
    roots: Vec<Root>,
    run: impl Fn(Walk<W>) -> Run,
    mut note_reads: impl FnMut(&Walked<W>),
) -> Result<Walked<W>, Error> {
    loop {
        let engine = Engine::new(settings.clone(), options.cancellation.clone());
        let walked = run(Walk::new(engine, sources.clone(), roots.clone())).await?;
        if options.record {
            note_reads(&walked);
        }
        match walked.revised_assumptions() {
            Some(revised) => settings.ssm_assumptions = revised.clone(),
            None => return Ok(walked),
        }
    }
}
