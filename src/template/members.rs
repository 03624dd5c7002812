//! The members of an object in template text, where CloudFormation lets a key be written twice.

use foldhash::{HashMap, fast::RandomState};
use indexmap::{IndexMap, map::Entry};

use super::{
    Text, Value,
    reading::{Reading, Writer},
};

/// Holds the values of deployed keys that read alike, such as two of `??`. CloudFormation has no such function, so an
/// evaluation reports the function and picks neither value.
const ONE_OF: &str = "Fn::OneOf";

#[derive(Default)]
pub struct Members {
    values: IndexMap<Text, Value, RandomState>,
    /// The values of each repeated key that may have been several keys before `GetTemplate` lost their characters.
    candidates: HashMap<Text, Vec<Value>>,
}

impl Members {
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// Adds a member. A repeated key keeps its first place, takes its last value, and is warned of.
    pub fn add(&mut self, key: Text, value: Value, line: impl FnOnce() -> usize, reading: &mut Reading) {
        let mut earlier = match self.values.entry(key) {
            Entry::Occupied(earlier) => earlier,
            Entry::Vacant(place) => {
                place.insert(value);
                return;
            }
        };
        let key = earlier.key().clone();
        if reading.writer == Writer::Aws && key.contains('?') {
            reading.warn(|| {
                format!("Line {}: two keys read '{key:.100}', and a '?' may stand for different characters.", line())
            });
            self.candidates.entry(key).or_insert_with(|| vec![earlier.get().clone()]).push(value);
        } else {
            reading.warn(|| format!("Line {}: the key '{key:.100}' appears twice; the last one is used.", line()));
            earlier.insert(value);
        }
    }

    pub fn finish(mut self) -> Value {
        for (key, candidates) in self.candidates {
            if candidates.iter().any(|candidate| Some(candidate) != candidates.first()) {
                self.values.insert(key, Value::record([(ONE_OF, Value::list(candidates))]));
            }
        }
        Value::object(self.values.into_iter().collect())
    }
}
