//! What an expression refers to, found from its text alone.

use crate::template::{
    Text, Value,
    syntax::{self, Piece},
};

/// Something that an expression names, in any of its branches.
#[derive(Debug)]
pub(super) enum Mention {
    Name(Text),
    Attribute(Text, Text),
    /// A map, or any map if its name is built.
    Map(Option<Text>),
    /// An export by its name, or an output as `Stack.Output`.
    Published(Text),
    /// A `Ref` or an `Fn::GetAtt` whose target is built, or a macro.
    Anything,
}

/// Adds all that `expression` names to `found`.
pub(super) fn mentions(expression: &Value, found: &mut Vec<Mention>) {
    let dotted = |name: &str| match name.split_once('.') {
        Some((resource, attribute)) => Mention::Attribute(resource.into(), attribute.into()),
        None => Mention::Name(name.into()),
    };
    if let Some((function, arguments)) = expression.as_function() {
        match (function.as_str(), arguments, arguments.as_list()) {
            ("Ref" | "Fn::GetAtt", Value::String(name), _) => found.push(dotted(name)),
            ("Fn::GetAtt", _, Some([Value::String(resource), Value::String(attribute)])) => {
                found.push(Mention::Attribute(resource.clone(), attribute.clone()));
            }
            ("Ref" | "Fn::GetAtt" | syntax::TRANSFORM, ..) => found.push(Mention::Anything),
            ("Fn::ImportValue", Value::String(name), _) => found.push(Mention::Published(name.clone())),
            ("Fn::GetStackOutput", ..) => {
                let [stack, output] =
                    ["StackName", "OutputName"].map(|key| arguments.get(key).and_then(Value::as_text));
                found.extend(
                    stack.zip(output).map(|(stack, output)| Mention::Published(format!("{stack}.{output}").into())),
                );
            }
            ("Fn::FindInMap", _, Some([map, ..])) => found.push(Mention::Map(map.as_text().cloned())),
            ("Fn::Sub", ..) if let Some((source, map)) = syntax::sub_arguments(arguments) => {
                for piece in syntax::parse_sub(source).unwrap_or_default() {
                    match piece {
                        Piece::Variable(name) if map.is_none_or(|map| map.get(name).is_none()) => {
                            found.push(dotted(name))
                        }
                        _ => {}
                    }
                }
                return map.iter().flat_map(|map| map.entries()).for_each(|(_, value)| mentions(value, found));
            }
            _ => {}
        }
    }
    let members = expression.entries().iter().map(|(_, member)| member);
    let children = expression.as_list().unwrap_or_default().iter().chain(members);
    children.filter(|child| child.has_expression()).for_each(|child| mentions(child, found));
}
