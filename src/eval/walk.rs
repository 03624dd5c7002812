//! The best-effort walk over a whole template, in pieces that each wait for their own answers.

use indexmap::IndexMap;

use super::{Dialect, Evaluator, Outcome, Reason, Report, Step, Supplied, pseudo::PSEUDO_PARAMETERS, settle};
use crate::template::{Text, Value, syntax};

const EVALUATED_SECTIONS: [&str; 2] = ["Resources", "Outputs"];
const CONDITION: &str = "Condition";

enum Piece {
    /// The warnings about the stack and the settings.
    Checks,
    Condition(Text),
    /// A resource or an output.
    Entry {
        section: Text,
        key: Text,
        value: Value,
    },
}

/// What one piece came to: the entry unless it is dropped, or the truth of a condition if it is known.
pub struct Finished {
    value: Option<Value>,
    reports: Vec<Report>,
    /// How many of its outermost functions gave a value.
    pub resolved: usize,
}

/// A template, cut into pieces.
pub struct Walk {
    template: Value,
    pieces: Vec<Piece>,
}

impl Walk {
    pub fn new(template: Value) -> Self {
        let conditions = template.get("Conditions").map(Value::entries).unwrap_or_default();
        let conditions = conditions.iter().filter(|(name, _)| !syntax::adds_siblings(name));
        let mut pieces = vec![Piece::Checks];
        pieces.extend(conditions.map(|(name, _)| Piece::Condition(name.clone())));
        for (section, entries) in
            template.entries().iter().filter(|(name, _)| EVALUATED_SECTIONS.contains(&name.as_str()))
        {
            let entries = entries.entries().iter().cloned();
            pieces.extend(entries.map(|(key, value)| Piece::Entry { section: section.clone(), key, value }));
        }
        Self { template, pieces }
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    pub fn attempt(&self, evaluator: &mut Evaluator<'_>, piece: usize) -> Step<Finished> {
        let value = match self.pieces.get(piece) {
            Some(Piece::Condition(name)) => settle(evaluator.condition(name))?.ok().map(Value::Bool),
            Some(Piece::Entry { section, key, value }) => evaluator.at_key(section, |it| it.entry(key, value))?,
            Some(Piece::Checks) | None => evaluator.check(&self.template).map(|()| None)?,
        };
        Ok(Finished { value, reports: std::mem::take(&mut evaluator.reports), resolved: evaluator.resolved })
    }

    /// The evaluated template, its reports in order, and its conditions.
    pub fn assemble(&self, finished: Vec<Finished>) -> (Value, Vec<Report>, Value) {
        let (mut unresolved, mut conditions) = (Vec::new(), Vec::new());
        let mut sections = IndexMap::<&Text, Vec<(Text, Value)>>::new();
        for (piece, Finished { value, reports, .. }) in self.pieces.iter().zip(finished) {
            unresolved.extend(reports);
            match piece {
                Piece::Checks => {}
                Piece::Condition(name) => conditions.push((name.clone(), value.into())),
                Piece::Entry { section, key, .. } => {
                    sections.entry(section).or_default().extend(value.map(|it| (key.clone(), it)))
                }
            }
        }
        let section = |(name, given): &(Text, Value)| {
            (name.clone(), sections.swap_remove(name).map_or_else(|| given.clone(), Value::object))
        };
        (Value::object(self.template.entries().iter().map(section).collect()), unresolved, Value::object(conditions))
    }
}

impl Evaluator<'_> {
    fn entry(&mut self, key: &Text, entry: &Value) -> Step<Option<Value>> {
        if syntax::adds_siblings(key) {
            return self.unexpanded(key, entry).map(Some);
        }
        let outcome = self.at_key(key, |it| match entry.get(CONDITION) {
            Some(condition) => it.conditional_entry(entry, condition),
            None => it.member(entry),
        })?;
        Ok(match outcome {
            Outcome::NoValue => None,
            kept => Some(kept.into_expression()),
        })
    }

    fn conditional_entry(&mut self, entry: &Value, condition: &Value) -> Step<Outcome> {
        let (verdict, mut reports) =
            self.capturing(|it| it.at_key(&CONDITION.into(), |it| it.entry_condition(condition)));
        let Some(name) = verdict? else { return Ok(Outcome::NoValue) };
        self.object(entry, |it, key, member| {
            if key != CONDITION {
                return it.member(member);
            }
            it.reports.append(&mut reports);
            Ok(name.clone())
        })
    }

    /// What the `Condition` key becomes, or `None` if it drops its entry.
    fn entry_condition(&mut self, condition: &Value) -> Step<Option<Outcome>> {
        let (name, marks) = self.watching(|it| it.member(condition));
        let name = name?;
        let truth = match &name {
            Outcome::Known(Value::String(name)) => settle(self.condition(name))?,
            Outcome::Known(other) => Err(Reason::wrong_type(CONDITION, "a condition's name", other)),
            Outcome::NoValue | Outcome::Residual(_) => Ok(true),
        };
        match truth {
            Ok(false) => return Ok(None),
            Ok(true) => {}
            Err(reason) => self.report(CONDITION, if marks.secret { reason.redacted(CONDITION) } else { reason }),
        }
        Ok(Some(name))
    }

    fn check(&mut self, template: &Value) -> Step<()> {
        let transforms = template.get("Transform").into_iter();
        for transform in transforms.flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it))) {
            if let Some(name) = transform.get("Name").unwrap_or(transform).as_text()
                && name != "AWS::LanguageExtensions"
            {
                self.warn(format!("The transform {name} is not run; leave out `template` to get the expanded one."));
            }
        }
        if self.scope.dialect == Dialect::Template && self.scope.depth == 0 {
            self.warn_of_stray_parameters(template);
        }
        self.warn_if_unsettled()
    }

    fn warn_of_stray_parameters(&mut self, template: &Value) {
        let declared = template.get("Parameters").map(Value::entries).unwrap_or_default();
        let names: Vec<&str> = declared.iter().map(|(name, _)| name.as_str()).chain(PSEUDO_PARAMETERS).collect();
        let scope = self.scope;
        let given = scope.parameters.iter().filter(|(_, supplied)| matches!(supplied, Supplied::Value(_)));
        for (name, _) in given.filter(|(name, _)| !names.contains(&name.as_str())) {
            let likeness = |other: &&&str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
            let alike = names.iter().filter(|other| other.starts_with("AWS::") == name.starts_with("AWS::"));
            let nearest = alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let hint = nearest.map(|nearest| format!("; the nearest is '{nearest}'")).unwrap_or_default();
            self.warn(format!("The template has no parameter '{name}'{hint}."));
        }
    }
}
