//! Names that must be unique. CloudFormation creates a new resource before it deletes the old one, so the two cannot
//! share one.

use foldhash::HashMap;
use smol_str::format_smolstr;

use super::{Tool, taken_wording::keep_id};
use crate::{
    diff::{Problem, ProblemCode},
    report::Warning,
    resource_types::Replaces,
    template::Text,
};

/// A name, with all that it is unique within.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FullName {
    pub resource_type: Text,
    pub name: Text,
    /// The value of each property that names its parent, where it has one.
    pub parents: Vec<Option<String>>,
}

/// What a resource that comes or goes does with its name.
#[derive(Debug)]
pub struct NameUse {
    /// In a nested stack, it starts with the logical ids that lead there.
    pub logical_id: Text,
    /// The nested stack that it is somewhere in, if it is not in the stack that is checked.
    pub child: Option<Text>,
    pub property: &'static str,
    pub is_certain: bool,
    /// Whether the resource is added or removed as a whole.
    pub comes_or_goes: bool,
    /// Whether the new template gives the resource a name, known or not.
    pub is_given: bool,
    /// Whether it is replaced by a resource with the same name.
    pub keeps_it: Replaces,
    /// The name that goes, if it is known.
    pub old: Option<FullName>,
    /// The name that comes, if it is known.
    pub new: Option<FullName>,
}

impl NameUse {
    /// The same use, as the parent of its stack sees it. The clashes within that stack have been told.
    pub(super) fn within(self, child: &Text) -> Self {
        let logical_id = format_smolstr!("{child}/{}", self.logical_id);
        Self { logical_id, child: Some(child.clone()), keeps_it: Replaces::No, ..self }
    }

    fn may_clash_with(&self, other: &Self) -> bool {
        self.logical_id != other.logical_id && (self.child.is_none() || self.child != other.child)
    }
}

/// One problem for each certain clash. One that is not certain is a warning.
pub(super) fn clashes(uses: &[NameUse], tool: Tool, warnings: &mut Vec<Warning>) -> Vec<Problem> {
    let holders: HashMap<&FullName, &NameUse> =
        uses.iter().filter_map(|name_use| Some((name_use.old.as_ref()?, name_use))).collect();
    let mut problems = Vec::new();
    for name_use in uses {
        let holder = name_use.new.as_ref().and_then(|new| holders.get(new)).copied();
        let holder = holder.filter(|holder| holder.may_clash_with(name_use));
        let Some(clause) = describe_clash(name_use, holder) else { continue };
        let is_certain = match holder {
            Some(holder) => name_use.is_certain && holder.is_certain,
            None => name_use.keeps_it == Replaces::Yes,
        };
        let problem = Problem::new(ProblemCode::CustomNameReplaced, clause, remedy(name_use, holder, tool));
        if is_certain {
            problems.push(problem.about(&name_use.logical_id));
        } else {
            warnings.push(Warning::MayFail(problem.clause()));
        }
    }
    problems
}

fn remedy(name_use: &NameUse, holder: Option<&NameUse>, tool: Tool) -> String {
    let NameUse { logical_id, property, .. } = name_use;
    let rename = format!("give '{logical_id}' another {property}, or none");
    match holder {
        Some(holder) if [name_use, holder].iter().all(|it| it.comes_or_goes && it.child.is_none()) => {
            format!("{}; or {rename}", keep_id(tool, &holder.logical_id, logical_id))
        }
        Some(holder) => format!("{rename}; or deploy the change to '{}' first, by itself", holder.logical_id),
        None => format!("{rename}, in this deployment; or undo the change that forces the replacement"),
    }
}

/// `holder` is another resource that has the new name now.
fn describe_clash(name_use: &NameUse, holder: Option<&NameUse>) -> Option<String> {
    let property = name_use.property;
    let predicate = match (holder, name_use.keeps_it) {
        (Some(holder), _) => {
            format!("takes its {property} from '{}', which still has it at that time", holder.logical_id)
        }
        (None, Replaces::Yes) => format!("must be replaced, and keeps its {property}, which must be unique"),
        (None, Replaces::Maybe) => {
            format!("may have to be replaced while it keeps its {property}, which must be unique")
        }
        (None, Replaces::No) => return None,
    };
    Some(format!("Resource '{}' {predicate}", name_use.logical_id))
}
