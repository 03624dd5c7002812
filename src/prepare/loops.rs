//! `Fn::ForEach`, which is expanded before anything else is evaluated.

mod bindings;

use bindings::Bindings;

use crate::{
    lang::{self, FailedLoops, Marks, Names},
    limits,
    report::{Reason, Resolved, catch_failure},
    step::{Step, with_room_to_recurse},
    template::{Call, Entries, Text, Value, syntax},
};

const NAME: &str = "Fn::ForEach";

/// The sections in which loops are expanded.
pub const LOOP_SECTIONS: [&str; 3] = ["Conditions", "Resources", "Outputs"];

/// A value with its loops expanded. Only a loop can fail, and then it stays in place.
#[derive(Clone, Debug)]
pub struct Expanded {
    pub value: Value,
    pub failed_loops: FailedLoops,
}

/// Expands the loops in `value`. `names` gives the values of their collections.
pub fn expand_loops(names: &mut dyn Names, value: &Value) -> Step<Expanded> {
    let mut expansion = Expansion {
        names,
        bindings: Bindings::new(limits::TEMPLATE_WEIGHT),
        iterations_left: limits::LOOP_ITERATIONS,
        failed_loops: FailedLoops::default(),
    };
    let expanded = catch_failure(expansion.expand(value))?.unwrap_or_else(|_| value.clone());
    expansion.names.spend(limits::TEMPLATE_WEIGHT - expansion.bindings.weight_left())?;
    Ok(Expanded { value: expanded, failed_loops: expansion.failed_loops })
}

struct Expansion<'a> {
    names: &'a mut dyn Names,
    bindings: Bindings,
    iterations_left: usize,
    failed_loops: FailedLoops,
}

impl Expansion<'_> {
    fn expand(&mut self, value: &Value) -> Resolved<Value> {
        if self.bindings.is_empty() && !value.has_loop() {
            return Ok(value.clone());
        }
        with_room_to_recurse(|| match (value, Call::of(value)) {
            (Value::String(text), _) => Ok(self.bindings.in_plain_string(text)?.into()),
            (Value::List(items), _) => items.iter().map(|item| self.expand(item)).collect(),
            (_, Some(Call::Ref(Value::String(name)))) if self.bindings.has(name) => {
                Ok(self.bindings.reference(name)?.into())
            }
            (_, Some(Call::Sub { text, variables })) => self.expand_sub(text, variables),
            (Value::Object(_), _) => self.expand_object(value),
            _ => Ok(value.clone()),
        })
    }

    fn expand_sub(&mut self, text: &str, variables: Option<&Value>) -> Resolved<Value> {
        let text = Value::from(self.bindings.in_sub_string(text, variables)?);
        let arguments = match variables {
            Some(variables) => Value::list(vec![text, self.expand_object(variables)?]),
            None => text,
        };
        Ok(Value::record([("Fn::Sub", arguments)]))
    }

    fn expand_object(&mut self, object: &Value) -> Resolved<Value> {
        let mut expanded = Entries::default();
        for (key, value) in object.entries() {
            if !syntax::is_loop(key) {
                let key = self.bindings.in_key(key)?;
                add_new(&mut expanded, key, self.expand(value)?)?;
                continue;
            }
            let entries = catch_failure(self.run_loop(value))?;
            match entries.and_then(|entries| check_keys_are_free(entries, object, &expanded)) {
                Ok(entries) => {
                    for (key, value) in entries.entries() {
                        expanded.push(key.clone(), value.clone());
                    }
                }
                // An inner loop may use the outer loop's identifiers, so a failure leaves the outermost loop as it is
                // written.
                Err(reason) if !self.bindings.is_empty() => return Err(reason.into()),
                Err(reason) => {
                    self.failed_loops.insert(key.clone(), reason);
                    expanded.push(key.clone(), value.clone());
                }
            }
        }
        Ok(expanded.finish())
    }

    /// The entries that one loop gives.
    fn run_loop(&mut self, arguments: &Value) -> Resolved<Value> {
        let Some([Value::String(identifier), collection, fragment @ Value::Object(_)]) = arguments.as_list() else {
            return Err(Reason::wrong_type(NAME, "an array of an identifier, a collection and a map", arguments).into());
        };
        let mut entries = Entries::default();
        for item in self.items_of(collection)? {
            self.names.spend(0)?;
            self.iterations_left =
                self.iterations_left.checked_sub(1).ok_or(Reason::Limit("The number of loop iterations"))?;
            self.bindings.charge(fragment.weight())?;
            self.bindings.push(identifier.clone(), item);
            let expanded = self.expand_object(fragment);
            self.bindings.pop();
            for (key, value) in expanded?.entries() {
                add_new(&mut entries, key.clone(), value.clone())?;
            }
        }
        Ok(entries.finish())
    }

    fn items_of(&mut self, collection: &Value) -> Resolved<Vec<Text>> {
        let collection = self.expand(collection)?;
        let items = lang::value_of(self.names, &collection)?.unwrap_or_else(|| lang::Marked::plain(Value::Null));
        // The items would lose their mark in the expanded template, and could show in its keys.
        if items.marks.contains(Marks::SECRET) {
            return Err(Reason::invalid(NAME, "the collection holds a secret").into());
        }
        let texts =
            lang::list(NAME, &items.value).and_then(|items| items.iter().map(|item| lang::text(NAME, item)).collect());
        Ok(texts.map_err(|reason| items.marks.screen(NAME, reason))?)
    }
}

/// Gives back a loop's entries, unless one has a key that is written in `object` or that an earlier loop gave.
fn check_keys_are_free(entries: Value, object: &Value, earlier: &Entries) -> Result<Value, Reason> {
    let is_written = |key: &str| object.as_object().is_some_and(|object| object.get(key).is_some());
    match entries.entries().iter().find(|(key, _)| earlier.has(key) || is_written(key)) {
        Some((key, _)) => Err(given_twice(key)),
        None => Ok(entries),
    }
}

fn add_new(entries: &mut Entries, key: Text, value: Value) -> Result<(), Reason> {
    if entries.has(&key) {
        return Err(given_twice(&key));
    }
    entries.push(key, value);
    Ok(())
}

fn given_twice(key: &str) -> Reason {
    // The macro would have put other keys in its place.
    if key == syntax::TRANSFORM {
        return Reason::Unsupported(key.into());
    }
    Reason::invalid(NAME, format!("it gives the key '{key:.100}' twice"))
}
