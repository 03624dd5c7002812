//! Goes down into a resource's properties, and evaluates only the functions that stand in the way.

use crate::{
    lang::{self, Choice, Evaluated, FailedLoops, Language, Marks, Outcome, References},
    report::{Reason, Report},
    stack::View,
    step::{Step, with_room_to_recurse},
    template::{Path, Segment, Text, Value, number, syntax},
};

/// A place in a resource, and what stands there.
#[derive(Clone)]
pub struct Part {
    /// The keys that lead to it in the template. Inside a function's value, they lead to that function.
    keys: Vec<Text>,
    value: Value,
    /// It is set if a function gave `value`, which is then data and no expression.
    given_with: Option<Marks>,
    /// The outermost function that it is inside, with its keys.
    enclosing: Option<(Vec<Text>, Value)>,
    /// Why it is not known whether this part is there at all.
    pub doubt: Option<Report>,
}

/// What a part that should be text comes to.
pub enum Leaf {
    Text(Text, Marks),
    /// `AWS::NoValue`.
    Absent,
    Unknown(Vec<Report>, Marks),
}

impl Part {
    pub fn of_resource(logical_id: &Text, definition: &Value) -> Self {
        let keys = vec!["Resources".into(), logical_id.clone()];
        Self { keys, value: definition.clone(), given_with: None, enclosing: None, doubt: None }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.under(key, self.value.as_object()?.get(key)?))
    }

    /// The smallest expression in the template that decides this part, with its keys.
    pub fn deciding_expression(&self) -> (&[Text], &Value) {
        match &self.enclosing {
            Some((keys, function)) => (keys, function),
            None => (&self.keys, &self.value),
        }
    }

    pub fn marks(&self) -> Marks {
        self.given_with.unwrap_or_default()
    }

    pub fn report(&self, intrinsic: &str, reason: Reason) -> Report {
        let reason = self.marks().screen(intrinsic, reason);
        self.placed(Report { path: Path::default(), intrinsic: intrinsic.into(), reason })
    }

    fn placed(&self, mut report: Report) -> Report {
        for key in self.keys.iter().rev() {
            report.path.prefix(Segment::Key(key.clone()));
        }
        report
    }

    fn under(&self, key: &str, value: &Value) -> Self {
        let mut part = Self { value: value.clone(), ..self.clone() };
        if self.given_with.is_none() {
            part.keys.push(key.into());
        }
        part
    }

    /// This part is a function, and `value` takes its place.
    fn replaced_by(&self, value: Value) -> Self {
        let (keys, function) = self.deciding_expression();
        Self { value, enclosing: Some((keys.to_vec(), function.clone())), ..self.clone() }
    }

    /// The argument at `index` of the `Fn::If` that this part is.
    fn branch(&self, index: &str, branch: &Value) -> Self {
        let mut part = self.replaced_by(branch.clone());
        part.keys.extend(["Fn::If".into(), index.into()]);
        part
    }
}

/// Reads parts. Each method takes and gives a list, since an unknown condition leaves a place with several forms.
pub struct Reader<'a, 'engine> {
    pub view: &'a mut View<'engine>,
    failed_loops: &'a FailedLoops,
    /// The expressions that may hide variables, whose names are then not known.
    pub gaps: Vec<Report>,
}

impl<'a, 'engine> Reader<'a, 'engine> {
    pub fn new(view: &'a mut View<'engine>, failed_loops: &'a FailedLoops) -> Self {
        Self { view, failed_loops, gaps: Vec::new() }
    }

    /// The map under `key` in each of these maps.
    pub fn member(&mut self, maps: &[Part], key: &str) -> Step<Vec<Part>> {
        self.maps(maps.iter().filter_map(|map| map.get(key)).collect())
    }

    /// The maps in the list under `key` in each of these maps.
    pub fn items(&mut self, maps: &[Part], key: &str) -> Step<Vec<Part>> {
        let mut items = Vec::new();
        for list in self.forms(maps.iter().filter_map(|map| map.get(key)).collect())? {
            let Some(values) = list.value.as_list() else {
                self.gaps.push(list.report(key, Reason::wrong_type(key, "an array", &list.value)));
                continue;
            };
            items.extend(values.iter().enumerate().map(|(index, value)| list.under(&index.to_string(), value)));
        }
        self.maps(items)
    }

    /// The ordinary entries of a map.
    pub fn entries(map: &Part) -> impl Iterator<Item = (Text, Part)> {
        let entries = map.value.entries().iter().filter(|(key, _)| !syntax::adds_siblings(key));
        entries.map(|(key, value)| (key.clone(), map.under(key, value)))
    }

    pub fn text(&mut self, part: &Part) -> Step<Leaf> {
        let Evaluated { outcome, marks, .. } = self.evaluate(part)?;
        let value = match outcome {
            Outcome::Known(value) => value,
            Outcome::NoValue => return Ok(Leaf::Absent),
            Outcome::Residual(_, reports) => {
                let reports = reports.into_vec().into_iter().map(|report| part.placed(report));
                return Ok(Leaf::Unknown(reports.collect(), marks));
            }
        };
        let intrinsic = part.value.as_function().map(|(name, _)| name.as_str());
        let report = match (&value, lang::text("A variable", &value)) {
            (_, Ok(text)) => return Ok(Leaf::Text(text, marks)),
            (Value::Number(digits), _) if !number::has_certain_text(digits) => {
                part.report(intrinsic.unwrap_or("Number"), Reason::DoubtfulText)
            }
            (_, Err(reason)) => part.report(intrinsic.unwrap_or("Value"), marks.screen("A variable", reason)),
        };
        Ok(Leaf::Unknown(vec![report], marks))
    }

    fn evaluate(&mut self, part: &Part) -> Step<Evaluated> {
        if let Some(marks) = part.given_with {
            return Ok(Evaluated { outcome: Outcome::Known(part.value.clone()), marks, resolved: 0 });
        }
        let language = Language::new(self.view).with_failed_loops(self.failed_loops);
        language.with_references(References::Resolved).evaluate(&part.value)
    }

    /// The forms of these parts, which should be maps.
    fn maps(&mut self, parts: Vec<Part>) -> Step<Vec<Part>> {
        let mut maps = Vec::new();
        for form in self.forms(parts)? {
            if form.value.as_object().is_none() {
                self.gaps.push(form.report("Value", Reason::wrong_type("A property", "an object", &form.value)));
                continue;
            }
            // A macro or a loop among its keys may add any other.
            for (key, arguments) in form.value.entries().iter().filter(|(key, _)| syntax::adds_siblings(key)) {
                let alone = Part { value: Value::object(vec![(key.clone(), arguments.clone())]), ..form.clone() };
                if let Leaf::Unknown(reports, _) = self.text(&alone)? {
                    self.gaps.extend(reports);
                }
            }
            maps.push(form);
        }
        Ok(maps)
    }

    /// What stands in the place of each part, once it is no function.
    fn forms(&mut self, parts: Vec<Part>) -> Step<Vec<Part>> {
        let mut forms = Vec::new();
        for part in parts {
            if part.given_with.is_none() && part.value.as_function().is_some() {
                forms.extend(with_room_to_recurse(|| self.forms_of_function(&part))?);
            } else if part.value != Value::Null {
                forms.push(part);
            }
        }
        Ok(forms)
    }

    fn forms_of_function(&mut self, part: &Part) -> Step<Vec<Part>> {
        if let Some(choice @ Choice { branches: [if_true, if_false], .. }) = Choice::of(&part.value) {
            let branches = match choice.taken(self.view)? {
                Ok(taken) => vec![part.branch(if std::ptr::eq(taken, if_true) { "1" } else { "2" }, taken)],
                Err(reason) => {
                    let doubt = part.doubt.clone().unwrap_or_else(|| part.report("Fn::If", reason));
                    let doubtful = Part { doubt: Some(doubt), ..part.clone() };
                    vec![doubtful.branch("1", if_true), doubtful.branch("2", if_false)]
                }
            };
            return self.forms(branches);
        }
        let Evaluated { outcome, marks, .. } = self.evaluate(part)?;
        match outcome {
            Outcome::Known(value) => return Ok(vec![Part { given_with: Some(marks), ..part.replaced_by(value) }]),
            Outcome::NoValue => {}
            Outcome::Residual(_, reports) => {
                self.gaps.extend(reports.into_vec().into_iter().map(|report| part.placed(report)));
            }
        }
        Ok(Vec::new())
    }
}
