//! The variables that Lambda, ECS and CodeBuild set by themselves, as far as they follow from the stack.

use smol_str::format_smolstr;

use super::{
    Workload,
    declarations::{Runtime, field},
    parts::{Leaf, Part, Reader},
};
use crate::{
    lang::{FailedLoops, Marks, Name, Names},
    report::catch_failure,
    stack::View,
    step::{Step, together},
    template::Text,
};

/// Where a variable's value comes from.
#[derive(Clone, Copy)]
enum Recipe {
    Region,
    /// This prefix, followed by the resource's `Ref`.
    OwnName(&'static str),
    Fixed(&'static str),
    /// The property at the keys `at`; and what stands in for a property that is surely not set.
    Property {
        at: &'static [&'static str],
        otherwise: Option<&'static Recipe>,
    },
    /// The first recipe, unless the property at the keys `set` is set, with which AWS gives another value.
    Unless {
        usual: &'static Recipe,
        set: &'static [&'static str],
    },
}

use Recipe::{Fixed, OwnName, Property, Region, Unless};

const OF_EVERY_RUNTIME: &[(&str, Recipe)] = &[("AWS_REGION", Region), ("AWS_DEFAULT_REGION", Region)];

/// A function on managed instances has another default size, and runs a published version.
const ON_MANAGED_INSTANCES: &[&str] = &["CapacityProviderConfig"];

/// Those that describe Lambda's own sandbox, such as `LAMBDA_TASK_ROOT`, would mislead a program that runs elsewhere.
const OF_FUNCTION: &[(&str, Recipe)] = &[
    ("AWS_LAMBDA_FUNCTION_NAME", OwnName("")),
    (
        "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
        Property { at: &["MemorySize"], otherwise: Some(&Unless { usual: &Fixed("128"), set: ON_MANAGED_INSTANCES }) },
    ),
    ("AWS_LAMBDA_FUNCTION_VERSION", Unless { usual: &Fixed("$LATEST"), set: ON_MANAGED_INSTANCES }),
    (
        "AWS_LAMBDA_LOG_GROUP_NAME",
        Property { at: &["LoggingConfig", "LogGroup"], otherwise: Some(&OwnName("/aws/lambda/")) },
    ),
    ("AWS_LAMBDA_LOG_FORMAT", Property { at: &["LoggingConfig", "LogFormat"], otherwise: None }),
    ("AWS_LAMBDA_LOG_LEVEL", Property { at: &["LoggingConfig", "ApplicationLogLevel"], otherwise: None }),
    ("_HANDLER", Property { at: &["Handler"], otherwise: None }),
];

/// A variable whose value is not known is left out, since most programs do not need it.
pub fn variables(
    view: &mut View<'_>,
    runtime: Runtime,
    workload: &Workload,
    failed_loops: &FailedLoops,
) -> Step<Vec<(&'static str, Text)>> {
    let own = if runtime == Runtime::Function { OF_FUNCTION } else { &[] };
    let mut finder = Finder { view, workload, failed_loops };
    let rows = OF_EVERY_RUNTIME.iter().chain(own);
    let values = together(rows.map(|(name, recipe)| Ok(finder.value(recipe)?.map(|value| (*name, value)))))?;
    Ok(values.into_iter().flatten().collect())
}

struct Finder<'a, 'engine> {
    view: &'a mut View<'engine>,
    workload: &'a Workload,
    failed_loops: &'a FailedLoops,
}

impl Finder<'_, '_> {
    fn value(&mut self, recipe: &Recipe) -> Step<Option<Text>> {
        Ok(match *recipe {
            Region => self.reference(&Text::new_static("AWS::Region"))?,
            OwnName(prefix) => self.reference(&self.workload.logical_id)?.map(|name| format_smolstr!("{prefix}{name}")),
            Fixed(text) => Some(text.into()),
            Property { at, otherwise } => match (self.setting(at)?, otherwise) {
                (Some(Leaf::Text(text, _)), _) => Some(text),
                (Some(Leaf::Absent), Some(otherwise)) => self.value(otherwise)?,
                _ => None,
            },
            Unless { usual, set } => match self.setting(set)? {
                Some(Leaf::Absent) => self.value(usual)?,
                _ => None,
            },
        })
    }

    fn reference(&mut self, name: &Text) -> Step<Option<Text>> {
        let found = catch_failure(self.view.resolve(Name::Reference(name), Marks::empty()))?;
        Ok(found.ok().and_then(|found| found.value.as_text().cloned()))
    }

    /// What the template says of a property, or `None` if the map that holds the property is not known.
    fn setting(&mut self, keys: &[&str]) -> Step<Option<Leaf>> {
        let Some((last_key, outer_keys)) = keys.split_last() else { return Ok(None) };
        // The reader is a new one, since what hides a property hides no declared variable.
        let mut reader = Reader::new(self.view, self.failed_loops);
        let mut maps = vec![Part::of_resource(&self.workload.logical_id, &self.workload.definition)];
        for key in ["Properties"].iter().chain(outer_keys) {
            maps = reader.member(&maps, key)?;
        }
        Ok(match maps.as_slice() {
            _ if !reader.gaps.is_empty() => None,
            [] => Some(Leaf::Absent),
            [map] if map.doubt.is_none() => Some(field(&mut reader, map, last_key)?),
            _ => None,
        })
    }
}
