//! `Fn::ForEach`, which is expanded before anything else is evaluated.

use super::{Evaluator, Reason, Resolved, Step, Stop, functions, settle};
use crate::{
    limits,
    template::{Entries, Text, Value, syntax},
};

const NAME: &str = "Fn::ForEach";

/// The identifiers of the enclosing loops with their present items, outermost first, and what is left to spend.
struct Expansion {
    bindings: Vec<(Text, Text)>,
    iterations: usize,
    weight: usize,
}

impl Expansion {
    fn item(&self, identifier: &str) -> Option<&Text> {
        self.bindings.iter().rev().find(|(name, _)| name == identifier).map(|(_, item)| item)
    }

    fn charge(&mut self, weight: usize) -> Result<(), Reason> {
        self.weight = self.weight.checked_sub(weight).ok_or(Reason::Limit("The size of the expanded template"))?;
        Ok(())
    }

    /// `text` with each `${Id}` and `&{Id}` put through `replace`, in one pass.
    fn substitute(
        &mut self,
        mut text: &str,
        replace: impl Fn(char, &str, &str) -> Result<Option<String>, Reason>,
    ) -> Result<Text, Reason> {
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once('{') {
            result.push_str(before);
            let sigil = before.chars().next_back().filter(|sigil| matches!(sigil, '$' | '&'));
            let end =
                rest.find(['{', '}']).and_then(|end| Some((rest.get(..end)?, rest.get(end..)?.strip_prefix('}')?)));
            let replacement = match (sigil, end) {
                (Some(sigil), Some((name, after))) if let Some(item) = self.item(name.trim()) => {
                    replace(sigil, name, item)?.map(|replacement| (replacement, after))
                }
                _ => None,
            };
            text = match replacement {
                Some((replacement, after)) => {
                    self.charge(replacement.len())?;
                    result.pop();
                    result.push_str(&replacement);
                    after
                }
                None => {
                    result.push('{');
                    rest
                }
            };
        }
        Ok((result + text).into())
    }

    fn key(&mut self, key: &str) -> Result<Text, Reason> {
        self.substitute(key, |sigil, _, item| {
            Ok(Some(item.chars().filter(|character| sigil == '$' || character.is_ascii_alphanumeric()).collect()))
        })
    }

    /// The string of an `Fn::Sub`. Its own map wins over the identifiers.
    fn sub_string(&mut self, text: &str, map: Option<&Value>) -> Result<Text, Reason> {
        self.substitute(text, |sigil, name, item| match sigil {
            '&' => Err(Reason::uncertain(NAME, "&{...} outside a key")),
            _ if map.is_some_and(|map| map.get(name.trim()).is_some()) => Ok(None),
            // Whether the transform or `Fn::Sub` reads such an item again is not on record.
            _ if item.contains("${") || item.ends_with('$') || item.starts_with('{') => {
                Err(Reason::uncertain(NAME, "an item that could form a ${...}"))
            }
            _ => Ok(Some(item.to_owned())),
        })
    }

    fn plain_string(&mut self, text: &str) -> Result<Text, Reason> {
        self.substitute(text, |_, _, _| Err(Reason::uncertain(NAME, "its identifier in a string outside Fn::Sub")))
    }
}

impl Evaluator<'_> {
    /// `value` with its loops expanded. Only a loop can fail, and it stays in place.
    pub fn expand_loops(&mut self, value: &Value) -> Step<Value> {
        let mut expansion =
            Expansion { bindings: Vec::new(), iterations: limits::LOOP_ITERATIONS, weight: limits::TEMPLATE_WEIGHT };
        Ok(settle(self.expand(value, &mut expansion))?.unwrap_or_else(|_| value.clone()))
    }

    fn expand(&mut self, value: &Value, expansion: &mut Expansion) -> Resolved<Value> {
        if expansion.bindings.is_empty() && !value.has_loop() {
            return Ok(value.clone());
        }
        let expanded = self.deeper(|it| match (value, value.as_function()) {
            (Value::String(text), _) => Ok(expansion.plain_string(text)?.into()),
            (Value::List(items), _) => items.iter().map(|item| it.expand(item, expansion)).collect(),
            (_, Some((name, Value::String(target))))
                if name == "Ref"
                    && let Some(item) = expansion.item(target) =>
            {
                let item = item.clone();
                expansion.charge(item.len())?;
                Ok(item.into())
            }
            (_, Some((name, arguments)))
                if name == "Fn::Sub"
                    && let Some((text, map)) = syntax::sub_arguments(arguments) =>
            {
                let text = Value::from(expansion.sub_string(text, map)?);
                let map = map.map(|map| it.expand_object(map, expansion)).transpose()?;
                Ok(Value::record([(name, map.map_or(text.clone(), |map| Value::list(vec![text, map])))]))
            }
            (Value::Object(_), _) => it.expand_object(value, expansion),
            _ => Ok(value.clone()),
        });
        expanded.unwrap_or_else(|| Err(Reason::Limit("The depth of functions").into()))
    }

    fn expand_object(&mut self, object: &Value, expansion: &mut Expansion) -> Resolved<Value> {
        let mut expanded = Entries::default();
        for (key, value) in object.entries() {
            if !syntax::is_loop(key) {
                add(&mut expanded, expansion.key(key)?, self.expand(value, expansion)?)?;
                continue;
            }
            let entries = settle(self.run_loop(value, expansion))?.and_then(|entries| {
                let is_taken =
                    |key: &Text| expanded.has(key) || object.as_object().is_some_and(|it| it.get(key).is_some());
                entries
                    .entries()
                    .iter()
                    .find(|(key, _)| is_taken(key))
                    .map_or(Ok(entries.clone()), |it| Err(twice(&it.0)))
            });
            match entries {
                Ok(entries) => entries.entries().iter().for_each(|(key, it)| expanded.push(key.clone(), it.clone())),
                // An inner loop may use the outer identifiers, so the outermost one stays, whole.
                Err(reason) if !expansion.bindings.is_empty() => return Err(reason.into()),
                Err(reason) => {
                    self.memory.failed_loops.insert(key.clone(), reason);
                    expanded.push(key.clone(), value.clone());
                }
            }
        }
        Ok(expanded.finish())
    }

    /// The entries that one loop gives.
    fn run_loop(&mut self, arguments: &Value, expansion: &mut Expansion) -> Resolved<Value> {
        let Some([Value::String(identifier), collection, fragment @ Value::Object(_)]) = arguments.as_list() else {
            return Err(Reason::wrong_type(NAME, "an array of an identifier, a collection and a map", arguments).into());
        };
        let collection = self.expand(collection, expansion)?;
        let (items, marks) = self.isolated(|it| it.value_of(&collection));
        let items = items?.unwrap_or_default();
        if marks.secret {
            return Err(Reason::invalid(NAME, "the collection holds a secret").into());
        }
        let mut entries = Entries::default();
        for item in functions::list(NAME, &items)? {
            let too_many = Reason::Limit("The number of loop iterations");
            expansion.iterations = expansion.iterations.checked_sub(1).ok_or(too_many)?;
            expansion.charge(fragment.weight())?;
            expansion.bindings.push((identifier.clone(), functions::text(NAME, item)?));
            let expanded = self.expand_object(fragment, expansion);
            expansion.bindings.pop();
            expanded?.entries().iter().try_for_each(|(key, value)| add(&mut entries, key.clone(), value.clone()))?;
        }
        Ok(entries.finish())
    }
}

fn add(entries: &mut Entries, key: Text, value: Value) -> Result<(), Stop> {
    if entries.has(&key) {
        return Err(twice(&key).into());
    }
    entries.push(key, value);
    Ok(())
}

fn twice(key: &str) -> Reason {
    Reason::invalid(NAME, format!("it gives the key '{key:.100}' twice"))
}
