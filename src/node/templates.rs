//! What Node must know of a template in order to read the files that it names.

use napi::{Env, bindgen_prelude::PromiseRaw};
use napi_derive::napi;

use super::{reply::encode_caught, runtime::off_the_workers};
use crate::{LocalTemplate, template};

/// An object of logical id to path, for each nested stack whose template is named by a local path.
#[napi(catch_unwind)]
pub fn nested_template_paths(env: &Env, text: String) -> napi::Result<PromiseRaw<'_, String>> {
    let input_bytes = text.len();
    let work = async move { Ok(LocalTemplate::from_text(text).nested_paths()?) };
    env.spawn_future(async move { Ok(off_the_workers(input_bytes, encode_caught(work)).await) })
}

/// An object of logical id to the line that declares the resource.
#[napi(catch_unwind)]
pub fn resource_lines(env: &Env, text: String) -> napi::Result<PromiseRaw<'_, String>> {
    let input_bytes = text.len();
    let work = async move { Ok(template::resource_lines(&text)) };
    env.spawn_future(async move { Ok(off_the_workers(input_bytes, encode_caught(work)).await) })
}
