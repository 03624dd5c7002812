//! Names the function behind each key of the memo. A lower layer reaches a higher layer only through this file, by
//! asking for a node.

use std::sync::Arc;

use super::{
    predict,
    resolve::{
        attributes, cross_stack, dynamic_references, generated, nested_outputs, parameters, passing, pseudo, reads,
        resources,
    },
    secrecy,
    world::{
        AppNode, Declaration, Engine, Found, Key, Node, StackId, View, ViewKind, app, definitions, deployment, listing,
        nested,
    },
};
use crate::{
    graph::{Computation, Graph},
    lang::{Marked, Marks, Name, Names, StackOutput},
    report::{Resolved, catch_failure},
    step::Step,
    template::Text,
};

impl Computation for Engine {
    type Key = Key;
    type Value = Found;

    fn graph(&mut self) -> &mut Graph<Key, Found> {
        self.memo()
    }

    fn compute(&mut self, key: &Key) -> Resolved<Found> {
        match key {
            Key::View(stack, kind, node) => compute(&mut View::new(self, *stack, *kind), node),
            Key::App(node) => compute_for_app(self, node),
        }
    }
}

/// The functions in which an evaluation and a prediction differ.
struct Resolver {
    pseudo_parameter: fn(&mut View<'_>, &Text) -> Resolved<Marked>,
    parameter: fn(&mut View<'_>, &Declaration) -> Resolved<Marked>,
    resource: fn(&mut View<'_>, &Text) -> Resolved<Marked>,
    attribute: fn(&mut View<'_>, &Text, &Text) -> Resolved<Marked>,
    import: fn(&mut View<'_>, &Text) -> Resolved<Marked>,
    stack_output: fn(&mut View<'_>, &Arc<StackOutput>) -> Resolved<Marked>,
    keeps_inputs: passing::KeepsInputs,
}

const EVALUATION: Resolver = Resolver {
    pseudo_parameter: pseudo::pseudo_parameter,
    parameter: parameters::parameter,
    resource: resources::reference,
    attribute: attributes::attribute,
    import: cross_stack::import,
    stack_output: cross_stack::stack_output,
    keeps_inputs: passing::has_deployed_inputs,
};

const PREDICTION: Resolver = Resolver {
    pseudo_parameter: predict::pseudo_parameter,
    parameter: predict::parameter,
    resource: predict::reference,
    attribute: predict::attribute,
    import: predict::import,
    stack_output: predict::stack_output,
    keeps_inputs: |view, expression, _| predict::is_unchanged(view, expression, expression),
};

/// The loops of a template that will be deployed run over the parameters of that deployment.
const PREDICTED_LOOPS: Resolver = Resolver { parameter: predict::parameter, ..EVALUATION };

fn compute(view: &mut View<'_>, node: &Node) -> Resolved<Found> {
    let resolver = match view.kind {
        ViewKind::Predicted => &PREDICTION,
        ViewKind::Written if view.settings().predicts => &PREDICTED_LOOPS,
        _ => &EVALUATION,
    };
    Ok(match node {
        Node::Reference(name) if name.starts_with("AWS::") => Found::Value((resolver.pseudo_parameter)(view, name)?),
        Node::Reference(name) => Found::Value(match Declaration::of(view, name)? {
            Some(declaration) => (resolver.parameter)(view, &declaration)?,
            None => (resolver.resource)(view, name)?,
        }),
        Node::Attribute(logical_id, attribute) => Found::Value((resolver.attribute)(view, logical_id, attribute)?),
        Node::Export(name) => Found::Value((resolver.import)(view, name)?),
        Node::StackOutput(output) => Found::Value((resolver.stack_output)(view, output)?),
        Node::Passed(logical_id, name) => {
            Found::shared(passing::pass_named(view, logical_id, name, resolver.keeps_inputs)?)
        }
        Node::Condition(name) => Found::Value(definitions::condition(view, name)?),
        Node::RetypedKeys(map, top_key) => Found::Value(definitions::retyped_keys(view, map, top_key.as_ref())?),
        Node::Section(name) => Found::Shared(definitions::expand_section(view, name)?),
        Node::NestedArn(logical_id) => Found::shared(listing::nested_arn(view, logical_id)?),
        Node::Place => Found::shared(deployment::find_place(view)?),
        Node::DeployedParent => Found::shared(nested::find_deployed_parent(view)?),
        Node::AppStack(arn) => Found::shared(app::find_stack(view, arn)?),
        Node::MayBeSecret(site) => Found::Verdict(secrecy::judge(view, site)?),
        Node::Resource(logical_id) => Found::Shared(resources::find_resource(view, logical_id)?),
        Node::Identifier(logical_id) => Found::Shared(reads::identifier(view, logical_id)?),
        Node::Output(name) => Found::Value(nested_outputs::evaluate_output(view, name)?),
        Node::DynamicReference(text) => Found::Value(dynamic_references::dynamic_reference(view, text)?),
        Node::Change(logical_id) => Found::Shared(predict::find_change(view, logical_id)?),
        Node::IsSteady(subject) => Found::Verdict(predict::find_is_steady(view, subject)?),
        Node::OwnExports => Found::shared(predict::find_own_exports(view)?),
        Node::SsmEffect(logical_id, name) => Found::Shared(predict::find_ssm_effect(view, logical_id, name)?),
        Node::IsUpdated => Found::Verdict(predict::find_is_updated(view)?),
        Node::Opened => Found::Shared(predict::open_deployed(view)?),
        Node::OriginalTypes => Found::Value(predict::find_original_types(view)?),
        Node::Original => Found::Shared(predict::find_original(view)?),
        Node::Definitions(section, key) => Found::Shared(predict::find_definitions(view, section, key)?),
        Node::HoldsNewId(holder, novelty) => Found::Verdict(predict::find_holds_new_id(view, holder, *novelty)?),
    })
}

fn compute_for_app(engine: &mut Engine, node: &AppNode) -> Resolved<Found> {
    let view = &mut View::new(engine, StackId::NONE, ViewKind::Given);
    Ok(match node {
        AppNode::LocalExports => Found::Shared(app::find_local_exports(view)?),
        AppNode::PredictedExports(reach) => Found::shared(predict::find_predicted_exports(view, *reach)?),
        AppNode::SsmWriters => Found::Shared(predict::find_ssm_writers(view)?),
        AppNode::StackFate(stack) => Found::shared(predict::find_stack_fate(view, &stack.0, stack.1.as_ref())?),
    })
}

impl Names for View<'_> {
    fn resolve(&mut self, name: Name<'_>, name_marks: Marks) -> Resolved<Marked> {
        self.off_the_record_if(name_marks, |view| look_up(view, name))
    }

    fn spend(&mut self, weight: usize) -> Step<()> {
        self.spend_budget(weight)
    }

    fn may_be_rewritten(&mut self, variable: &str) -> Step<bool> {
        Ok(catch_failure(generated::sam_may_rewrite(self, variable))?.unwrap_or(true))
    }
}

fn look_up(view: &mut View<'_>, name: Name<'_>) -> Resolved<Marked> {
    let node = match name {
        Name::Reference(name) => Node::Reference(name.clone()),
        Name::Attribute { resource, attribute } => Node::Attribute(resource.clone(), attribute.clone()),
        // A branch must not be chosen by text that may have lost characters.
        Name::Condition(name) if view.kind == ViewKind::Before => {
            return view.as_kind(ViewKind::Deployed).ask(Node::Condition(name.clone()));
        }
        Name::Condition(name) => Node::Condition(name.clone()),
        Name::RetypedKeys { map, top_key } => Node::RetypedKeys(map.clone(), top_key.cloned()),
        Name::Export(name) => Node::Export(name.clone()),
        Name::StackOutput(output) => Node::StackOutput(Arc::new(output.clone())),
        Name::DynamicReference(text) => Node::DynamicReference(text.clone()),
        Name::MapEntry(keys) => return definitions::map_entry(view, keys),
        Name::Zones(region) => return cross_stack::zones(view, region),
    };
    view.ask(node)
}
