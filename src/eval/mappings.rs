//! `Fn::FindInMap`.

use super::{
    Context, Evaluator, Outcome, Reason, Resolved, Step,
    calls::{Readiness, Use},
    functions, settle,
};
use crate::template::{Text, Value, read_plain_scalar};

const DEFAULT_VALUE: Text = Text::new_static("DefaultValue");

impl Evaluator<'_> {
    pub(super) fn find_in_map(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let (keys, default) = match arguments.as_list() {
            Some(keys @ [_, _, _]) => (keys, None),
            Some(keys @ [_, _, _, options])
                if let [(key, default)] = options.entries()
                    && *key == DEFAULT_VALUE =>
            {
                (keys, Some(default))
            }
            _ => {
                return self.malformed(
                    name,
                    arguments,
                    "an array of a map's name, two keys and perhaps a DefaultValue",
                );
            }
        };
        let (mut left, readiness) = self.arguments(name, keys, &[Use::Read; 3])?;
        let context = Context { off_the_record: self.context.off_the_record || self.marks.secret, ..self.context };
        let found = match readiness {
            Readiness::Ready => settle(self.within(context, |it| it.mapping_entry(name, &left, default.is_some())))?,
            _ => Err(Reason::invalid(name, "a key is not known")),
        };
        let found = match (found, default) {
            (Ok(Some(value)), _) => Ok(value),
            (Ok(None), default) => {
                let default = default.unwrap_or(&Value::Null);
                return self.at_argument(name, 3, |it| it.at_key(&DEFAULT_VALUE, |it| it.eval(default)));
            }
            (Err(reason), _) => Err(reason),
        };
        if let Some(default) = default {
            let stays = found.as_ref().map_or(true, Value::has_expression);
            left.push(Value::object(vec![(
                DEFAULT_VALUE,
                if stays { self.unreported(default)? } else { Value::Null },
            )]));
        }
        self.conclude(name, readiness, || Value::list(left), |_| Ok(found?))
    }

    /// `None` if the default stands in. It does for a missing key, but not surely for a missing map.
    fn mapping_entry(&mut self, function: &str, keys: &[Value], has_default: bool) -> Resolved<Option<Value>> {
        let keys = keys.iter().map(|key| functions::text(function, key)).collect::<Result<Vec<_>, _>>()?;
        let path: Vec<&str> = ["Mappings"].into_iter().chain(keys.iter().map(Text::as_str)).collect();
        if let Some(value) = self.definition(&path)? {
            return Ok(Some(value));
        }
        let map = if has_default { self.definition(path.get(..2).unwrap_or_default())? } else { None };
        let (Some(map), [_, top, second]) = (map, keys.as_slice()) else {
            return Err(Reason::NotInMap(keys.iter().map(|key| format!("[{key:.100}]")).collect()).into());
        };
        let (level, wanted) = map.get(top).map_or((&map, top), |inner| (inner, second));
        // Unquoted, the key `True` or `010` may be the `true` or `8` that is wanted.
        if level.entries().iter().any(|(key, _)| key != wanted && read_plain_scalar(key).to_string() == *wanted) {
            return Err(Reason::uncertain(function, "a key that YAML may read as a boolean or a number").into());
        }
        Ok(None)
    }
}
