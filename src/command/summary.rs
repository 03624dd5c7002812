//! The summary of an evaluation: how much was resolved, and what was not, by cause.

use indexmap::IndexMap;

use super::text::{Line, Style, counted, printable};
use crate::report::Code;

const MOST_REASONS: usize = 5;
const MOST_PLACES: usize = 3;

#[derive(Default)]
pub struct Summary {
    pub stacks: usize,
    pub resolved: usize,
    pub unresolved: usize,
    /// The places to list, by code and then by reason. With a selection, they are fewer than `unresolved`.
    places: IndexMap<String, IndexMap<String, Vec<Line>>>,
}

impl Summary {
    pub fn add(&mut self, code: Code, reason: String, place: Line) {
        self.places.entry(code.name().to_string()).or_default().entry(reason).or_default().push(place);
    }

    pub fn has_causes(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn lines(&self, cost: &str) -> Vec<Line> {
        let mut lines = vec![self.headline().with(Style::Plain, " ").with(Style::Aside, cost)];
        let more = |indent: usize, count: usize, most: usize| {
            (count > most).then(|| Line::of(Style::Aside, format!("{:indent$}and {} more", "", count - most)))
        };
        for (code, reasons) in &self.places {
            let count: usize = reasons.values().map(Vec::len).sum();
            lines.extend([Line::default(), Line::of(Style::Caution, format!("{code} ({count})"))]);
            for (reason, places) in reasons.iter().take(MOST_REASONS) {
                lines.push(Line::indented(2).with(Style::Plain, printable(reason)));
                lines.extend(places.iter().take(MOST_PLACES).map(|place| Line::indented(4).followed_by(place.clone())));
                lines.extend(more(4, places.len(), MOST_PLACES));
            }
            lines.extend(more(2, reasons.len(), MOST_REASONS));
        }
        lines
    }

    fn headline(&self) -> Line {
        let resolved = format!("{} resolved", counted(self.resolved, "expression"));
        let line = Line::of(Style::Strong, resolved).with(Style::Plain, ", ");
        if self.unresolved == 0 {
            return line.with(Style::Good, "none unresolved");
        }
        let line = line.with(Style::Caution, format!("{} unresolved", self.unresolved));
        match self.places.values().flat_map(IndexMap::values).map(Vec::len).sum::<usize>() {
            0 => line.with(Style::Plain, " outside the selection"),
            listed if listed < self.unresolved => {
                line.with(Style::Plain, format!(", {listed} of them in the selection"))
            }
            _ => line,
        }
    }
}
