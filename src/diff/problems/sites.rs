//! The stacks of a call as a flat list, with where each is deployed, and in what order.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::{
    diff::{
        Problem,
        delta::{StackComparison, StackDelta, StackOutcome},
    },
    report::Warning,
    resource_types::failures::WayOut,
    template::Text,
};

/// What the user writes, which decides the words of a remedy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Cdk,
    #[default]
    Template,
}

impl Tool {
    pub fn choose<T>(self, for_cdk: T, for_template: T) -> T {
        if self == Self::Cdk { for_cdk } else { for_template }
    }

    pub fn way_out(self, way_out: WayOut) -> &'static str {
        self.choose(way_out.cdk, way_out.template)
    }
}

/// Where a stack is deployed, and with what. Only a top-level stack of an app has more than a tool and a label.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub tool: Tool,
    pub label: Text,
    pub account: Option<Text>,
    pub region: Option<Text>,
    /// The labels of the selected stacks that are deployed before it.
    pub dependencies: Vec<Text>,
}

/// A stack among those of the call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// The position of its top-level stack.
    pub tree: usize,
    /// The logical ids that lead from there to it.
    pub path: Vec<Text>,
}

pub(super) struct Compared<'a> {
    pub address: Address,
    pub name: Option<&'a Text>,
    pub delta: &'a StackDelta,
}

/// A top-level stack, with all that are nested in it.
pub(super) struct Tree<'a> {
    pub name: Option<&'a Text>,
    /// `None` if the stack was not compared.
    pub site: Option<&'a Site>,
    /// Whether any part of it was not compared, and so may give up anything.
    pub has_gap: bool,
    earlier: OnceCell<HashSet<usize>>,
}

pub(super) struct Call<'a> {
    pub trees: Vec<Tree<'a>>,
    pub stacks: Vec<Compared<'a>>,
    positions: HashMap<&'a Text, usize>,
}

impl<'a> Call<'a> {
    pub fn of(roots: &'a IndexMap<Text, StackComparison>) -> Self {
        let mut call = Self { trees: Vec::new(), stacks: Vec::new(), positions: roots.keys().zip(0..).collect() };
        for (tree, root) in roots.values().enumerate() {
            let has_gap = call.add(Address { tree, path: Vec::new() }, root);
            let site = root.delta().map(|delta| &delta.site);
            call.trees.push(Tree { name: root.stack_name.as_ref(), site, has_gap, earlier: OnceCell::new() });
        }
        call
    }

    /// Gives whether the stack, or one in it, has a gap.
    fn add(&mut self, address: Address, stack: &'a StackComparison) -> bool {
        let Some(delta) = stack.delta() else { return true };
        self.stacks.push(Compared { address: address.clone(), name: stack.stack_name.as_ref(), delta });
        let mut has_gap = !delta.gaps.is_empty();
        for (logical_id, nested) in &delta.nested {
            let path = [address.path.as_slice(), std::slice::from_ref(logical_id)].concat();
            has_gap |= self.add(Address { tree: address.tree, path }, nested);
        }
        has_gap
    }

    pub fn site(&self, tree: usize) -> Option<&'a Site> {
        self.trees.get(tree)?.site
    }

    pub fn label(&self, tree: usize) -> &'a str {
        self.site(tree).map_or("", |site| &site.label)
    }

    /// Whether the tree `later` depends on the tree `earlier`, directly or not.
    pub fn is_before(&self, earlier: usize, later: usize) -> bool {
        let all_earlier = || {
            let mut found = HashSet::default();
            let mut open = vec![later];
            while let Some(tree) = open.pop() {
                let direct = self.site(tree).into_iter().flat_map(|site| &site.dependencies);
                open.extend(
                    direct.filter_map(|label| self.positions.get(label).copied()).filter(|it| found.insert(*it)),
                );
            }
            found
        };
        self.trees.get(later).is_some_and(|tree| tree.earlier.get_or_init(all_earlier).contains(&earlier))
    }
}

/// What a pass has to say of one stack.
pub(super) enum Verdict {
    Fails(Problem),
    Warns(Warning),
}

impl Verdict {
    pub fn of(problem: Problem, is_certain: bool) -> Self {
        if is_certain { Self::Fails(problem) } else { Self::Warns(Warning::MayFail(problem.clause())) }
    }
}

pub(super) fn record(roots: &mut IndexMap<Text, StackComparison>, verdicts: Vec<(Address, Verdict)>) {
    for (address, verdict) in verdicts {
        let mut stack = roots.get_index_mut(address.tree).map(|(_, root)| root);
        for logical_id in &address.path {
            stack = stack.and_then(|stack| match &mut stack.outcome {
                StackOutcome::Compared(delta) => delta.nested.get_mut(logical_id),
                StackOutcome::NotCompared(_) => None,
            });
        }
        match (stack, verdict) {
            (Some(StackComparison { outcome: StackOutcome::Compared(delta), .. }), Verdict::Fails(problem)) => {
                delta.problems.push(problem);
            }
            (Some(stack), Verdict::Warns(warning)) => stack.warnings.push(warning),
            _ => {}
        }
    }
}
