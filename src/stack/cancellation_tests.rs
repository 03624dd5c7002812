//! A cancellation that comes while an expression is being evaluated, with no wait at which to notice it.

use super::world::{Engine, Settings, Stack, View};
use crate::{
    graph::Cancellation,
    lang::{Language, Marked, Marks, Name, Names},
    report::Resolved,
    step::Step,
    template::Value,
};

/// A view that cancels the call when it is asked for its third name.
struct Cancelling<'a> {
    view: View<'a>,
    cancellation: Cancellation,
    names_asked: usize,
}

impl Names for Cancelling<'_> {
    fn resolve(&mut self, name: Name<'_>, name_marks: Marks) -> Resolved<Marked> {
        self.names_asked += 1;
        if self.names_asked == 3 {
            self.cancellation.cancel();
        }
        self.view.resolve(name, name_marks)
    }

    fn spend(&mut self, weight: usize) -> Step<()> {
        self.view.spend(weight)
    }
}

#[test]
fn the_rest_of_the_expression_is_not_evaluated() {
    let cancellation = Cancellation::default();
    let mut engine = Engine::new(Settings::default(), cancellation.clone());
    let stack = engine.add_stack(Stack::default());
    let mut names = Cancelling { view: engine.view(stack), cancellation, names_asked: 0 };
    let references = Value::list(vec![Value::record([("Ref", "AWS::Region".into())]); 1000]);
    assert!(Language::new(&mut names).evaluate(&references).is_err());
    assert_eq!(names.names_asked, 3);
}
