//! The line on which each resource is declared in a template's text.

use indexmap::IndexMap;

use super::{
    Text, lenient_json,
    libyaml::{Event, Parser},
    position,
};

/// By logical id. Text that cannot be parsed as it stands gives the lines before the fault.
pub fn resource_lines(text: &str) -> IndexMap<Text, usize> {
    let text = text.trim_start_matches('\u{feff}');
    if lenient_json::looks_like_json(text) { in_json(text) } else { in_yaml(text) }
}

fn in_json(text: &str) -> IndexMap<Text, usize> {
    let (mut line, mut counted) = (1, 0);
    let with_line = |(logical_id, offset): (Text, usize)| {
        line += position::at_offset(text.get(counted..).unwrap_or_default(), offset - counted).line - 1;
        counted = offset;
        (logical_id, line)
    };
    lenient_json::offsets_in_section(text, "Resources").into_iter().map(with_line).collect()
}

fn in_yaml(text: &str) -> IndexMap<Text, usize> {
    let mut lines = IndexMap::new();
    let mut parser = Parser::new(text);
    // For each open collection, how many nodes have started in it. In a mapping, every other node is a key.
    let mut node_counts: Vec<usize> = Vec::new();
    let mut is_in_resources = false;
    while let Ok((event, position)) = parser.next_event() {
        match (&event, node_counts.as_slice()) {
            (Event::EndOfText, _) => break,
            (Event::Boundary, _) => continue,
            (Event::End, _) => {
                node_counts.pop();
                continue;
            }
            (Event::Scalar(key), [count]) if count % 2 == 0 => is_in_resources = key.text == "Resources",
            (Event::Scalar(key), [_, count]) if count % 2 == 0 && is_in_resources => {
                lines.insert(key.text.as_str().into(), position.line);
            }
            _ => {}
        }
        node_counts.last_mut().into_iter().for_each(|count| *count += 1);
        if matches!(event, Event::MappingStart(_) | Event::SequenceStart(_)) {
            node_counts.push(0);
        }
    }
    lines
}
