//! SAM's types are judged by the types that they become.

use cfn_evaluate::internals::resource_types::{Replaces, UpdateRules};

use crate::{lines, update_rules::replaces};

#[test]
fn each_property_of_sam_has_an_answer() {
    for [kind, answer, properties] in lines(include_str!("sam_updates.txt")) {
        for property in properties.split(' ') {
            let got = replaces(&format!("AWS::Serverless::{kind}"), property);
            assert_eq!(format!("{got:?}").to_lowercase(), answer, "{kind} {property}");
        }
    }
}

#[test]
fn what_is_not_known_of_sam_is_maybe() {
    assert_eq!(replaces("AWS::Serverless::Novelty", "Name"), Replaces::Maybe);
    assert_eq!(replaces("AWS::Serverless::Function", "Novelty"), Replaces::Maybe);
    assert_eq!(replaces("AWS::Lambda::Function", "CodeUri"), Replaces::Maybe);
}

#[test]
fn a_type_of_sam_has_the_corrections_of_the_deployed_type() {
    assert!(UpdateRules::of("AWS::Serverless::GraphQLApi").corrections().any(|(path, _)| path == "Visibility"));
}

#[test]
fn a_type_of_sam_holds_data_if_the_deployed_type_does() {
    for (kind, is_stateful) in [("SimpleTable", true), ("Function", false), ("Connector", false), ("Novelty", false)] {
        assert_eq!(UpdateRules::of(&format!("AWS::Serverless::{kind}")).is_stateful(), is_stateful, "{kind}");
    }
}
