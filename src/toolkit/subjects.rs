//! The resources that hotswap is at work on, and what follows for an expression that belongs to one of them.

use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use super::{
    fields,
    refusal::Fault,
    resent,
    sites::{self, Site},
};
use crate::{
    report::Reason,
    source::lock,
    stack::may_have_lost_characters,
    template::{Document, Text, Value},
};

/// The logical ids whose names an evaluator has been asked for. Clones share one set.
#[derive(Clone, Default)]
pub(super) struct Subjects(Arc<Mutex<IndexSet<Text>>>);

impl Subjects {
    pub fn add(&self, logical_id: Text) {
        lock(&self.0).insert(logical_id);
    }

    pub fn resources(&self, template: &Document) -> Vec<Site> {
        sites::resources(template, lock(&self.0).iter())
    }

    /// `expression`, with real text in any property that hotswap has copied from the deployed template.
    pub fn with_real_text(&self, template: &Document, expression: &Value) -> Result<Value, Fault> {
        if !expression.is_map() || !expression.any_text(&may_have_lost_characters) {
            return Ok(expression.clone());
        }
        resent::with_real_text(&sites::as_properties(&self.resources(template), expression), expression)
    }

    /// The value of `expression`, with the types that its fields take. What is written out in full stays as it is.
    pub fn typed(&self, template: &Document, expression: &Value, value: Value) -> Result<Value, Fault> {
        if expression.is_plain() || !fields::may_change(&value) {
            return Ok(value);
        }
        let sites = sites::as_properties(&self.resources(template), expression);
        let mut typed = sites.iter().map(|site| fields::typed(site.resource_type(), &site.path, &value));
        match typed.next() {
            None => Ok(value),
            Some(first) if typed.all(|other| other == first) => Ok(first),
            Some(_) => Err(Reason::Unreadable("Properties of different types have this same expression").into()),
        }
    }

    /// Where `expression` stands, for a message. Hotswap asks for no name before a bucket deployment or a nested stack.
    pub fn sites_of(&self, template: &Document, expression: &Value) -> Vec<Site> {
        let sites = sites::anywhere(&self.resources(template), expression);
        if sites.is_empty() { sites::anywhere(&sites::all_resources(template), expression) } else { sites }
    }
}
