//! Resources that depend on each other in a circle.

use foldhash::HashMap;

use super::{
    subject::{Stack, dependencies_of, type_of},
    template::will_be_there,
    terms::surely_reached,
};
use crate::{
    diff::{Problem, ProblemCode},
    lang::{self, Mention},
    resource_types::failures,
    stack::View,
    step::{Step, together},
    template::{Text, Value},
};

/// A message leaves out the middle of a longer circle.
const MOST_SHOWN: usize = 12;

pub(super) fn problems(view: &mut View<'_>, stack: &Stack) -> Step<Vec<Problem>> {
    let resources = stack.section("Resources");
    let positions: HashMap<&Text, usize> = resources.iter().enumerate().map(|(index, (id, _))| (id, index)).collect();
    let edges_of = |resource: &Value| -> Vec<usize> {
        needs_of(resource).iter().filter_map(|name| positions.get(name).copied()).collect()
    };
    // Conditions are worth evaluating only if there is a circle through any branches.
    let edges: Vec<Vec<usize>> = resources.iter().map(|(_, resource)| edges_of(resource)).collect();
    if circles(&edges).is_empty() || view.stack().template.unknown_macro().is_some() {
        return Ok(Vec::new());
    }
    let edges = together(resources.iter().map(|(logical_id, resource)| {
        Ok(if will_be_there(view, logical_id)? { edges_of(&surely_reached(view, resource)?) } else { Vec::new() })
    }))?;
    let ids_in = |circle: Vec<usize>| circle.iter().filter_map(|index| Some(&resources.get(*index)?.0)).collect();
    Ok(circles(&edges).into_iter().filter_map(|circle| problem(stack, ids_in(circle))).collect())
}

/// The names that a resource waits for.
fn needs_of(resource: &Value) -> Vec<Text> {
    let resource_type = type_of(resource);
    let properties = resource.get("Properties").unwrap_or(&Value::Null);
    let mut expressions: Vec<&Value> = Vec::new();
    if failures::orders_creation(resource_type, "") {
        expressions.extend([properties].into_iter().chain(resource.get("Metadata")));
    } else {
        let ordering = properties.entries().iter().filter(|(name, _)| failures::orders_creation(resource_type, name));
        expressions.extend(ordering.map(|(_, value)| value));
    }
    let named = expressions.into_iter().flat_map(lang::mentions).filter_map(|mention| match mention {
        Mention::Reference(name) | Mention::Attribute { resource: name, .. } => Some(name),
        _ => None,
    });
    named.chain(dependencies_of(resource)).collect()
}

/// Circles that share no node, and at least one if there is any. `edges` has the nodes that each node leads to.
fn circles(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    enum Visit {
        /// The node is at this depth of the path that is being followed.
        OnPath(usize),
        Done,
    }
    let mut visits: HashMap<usize, Visit> = HashMap::default();
    let mut circles = Vec::new();
    for start in 0..edges.len() {
        let mut path = Vec::new();
        let mut next = Some(start);
        loop {
            match next.map(|node| (node, visits.get(&node))) {
                Some((node, None)) => {
                    visits.insert(node, Visit::OnPath(path.len()));
                    path.push((node, edges.get(node).into_iter().flatten()));
                }
                Some((_, Some(&Visit::OnPath(depth)))) => {
                    let circle: Vec<usize> = path.drain(depth..).map(|(node, _)| node).collect();
                    visits.extend(circle.iter().map(|node| (*node, Visit::Done)));
                    circles.push(circle);
                }
                Some((_, Some(Visit::Done))) => {}
                None => visits.extend(path.pop().map(|(node, _)| (node, Visit::Done))),
            }
            let Some((_, targets)) = path.last_mut() else { break };
            next = targets.next().copied();
        }
    }
    circles
}

fn problem(stack: &Stack, circle: Vec<&Text>) -> Option<Problem> {
    let first = *circle.first()?;
    let mut shown: Vec<String> = circle.iter().take(MOST_SHOWN).map(ToString::to_string).collect();
    if circle.len() > MOST_SHOWN {
        shown.push(format!("({} more)", circle.len() - MOST_SHOWN));
    }
    let clause = format!("Resources depend on each other in a circle: {} → {first}", shown.join(" → "));
    let remedy = stack.tool.choose(
        "break one link: drop an `addDependency`, build an ARN from a fixed name with `formatArn`, or move a grant to a \
         separate `iam.Policy`",
        "break one link: drop a DependsOn, write an ARN as text with Fn::Sub, or move a policy or a rule to a resource \
         of its own",
    );
    Some(Problem::new(ProblemCode::CircularDependency, clause, remedy).about(first))
}
