//! From checked flags to the files that TypeScript reads, and the call of the library that TypeScript makes.

use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use super::{
    arguments::{FLAGS, Flag, Flags, Mode, Takes},
    selector::Selector,
};
use crate::report::Code;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    #[ts(type = "'evaluate' | 'diff' | 'target'")]
    pub call: &'static str,
    /// The library's options, less those that come from files.
    #[ts(type = "Record<string, unknown>")]
    pub options: Map<String, Value>,
    pub template: Option<String>,
    pub snapshot: Option<String>,
    pub parameters_files: Vec<String>,
    pub record: Option<String>,
    /// Whether an evaluation must know each resource's construct path, to find a target.
    pub has_target: bool,
    /// Whether a child process gets secrets that the snapshot must not hold.
    pub reveals_to_child: bool,
}

pub fn plan(flags: &Flags) -> Result<Plan, String> {
    if let Some(name) = flags.values(Flag::Allow).find(|name| serde_json::from_value::<Code>((*name).into()).is_err()) {
        return Err(format!("--allow takes the code of a report, such as NO_STACK, and '{name}' is none"));
    }
    let file = |flag| flags.value(flag).map(str::to_owned);
    Ok(Plan {
        call: match flags.mode() {
            Mode::Evaluate | Mode::Explain | Mode::Uses => "evaluate",
            Mode::Diff => "diff",
            Mode::Get | Mode::Env => "target",
        },
        options: options(flags)?,
        template: file(Flag::Template),
        snapshot: file(Flag::Snapshot),
        parameters_files: flags.values(Flag::ParametersFile).map(str::to_owned).collect(),
        record: file(Flag::Record),
        has_target: flags.has_selection(),
        reveals_to_child: flags.child.is_some() && !flags.has(Flag::RevealSecrets),
    })
}

fn options(flags: &Flags) -> Result<Map<String, Value>, String> {
    let mut options = Map::new();
    let mut set = |name: &str, value: Value| options.insert(name.to_owned(), value);
    for flag in FLAGS.iter().copied().filter(|flag| flags.has(*flag)) {
        let Some(option) = flag.row().option else { continue };
        match flag.row().takes {
            Takes::Nothing => set(option, true.into()),
            Takes::Last(_) | Takes::Once(_) => set(option, flags.value(flag).into()),
            Takes::Each(_) => set(option, flags.values(flag).collect()),
            Takes::Pairs(_) => set(option, flags.values(flag).map(|pair| split(flag, pair)).collect::<Result<_, _>>()?),
        };
    }
    set("usePreviousParameters", (!flags.has(Flag::NoPreviousParameters)).into());
    set("record", flags.has(Flag::Record).into());
    set("explain", matches!(flags.mode(), Mode::Explain | Mode::Uses).into());
    if needs_nested_stacks(flags) {
        set("nested", true.into());
    }
    if flags.is_app() {
        set("stacks", flags.stacks.clone().into());
    } else if let Some(stack) = flags.stacks.first() {
        set("stackName", stack.as_str().into());
    }
    Ok(options)
}

/// The error does not quote the pair, which may be a bare secret.
fn split(flag: Flag, pair: &str) -> Result<(&str, &str), String> {
    // Base64 may end in `==`, so a bare secret would pass for a key whose value is `=`.
    let parts = pair.split_once('=').filter(|(key, value)| !key.is_empty() && *value != "=");
    parts.ok_or_else(|| format!("{flag} takes KEY=VALUE"))
}

/// A target may be in a nested stack, and so may a table that `--fail-on` must not miss.
fn needs_nested_stacks(flags: &Flags) -> bool {
    matches!(flags.mode(), Mode::Diff | Mode::Explain | Mode::Uses)
        || flags.has(Flag::Resource)
        || flags.value(Flag::Select).is_some_and(|path| Selector::parse(path).may_leave_top_level())
}
