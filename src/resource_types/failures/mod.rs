//! What makes a deployment fail, or do harm, by resource type. The rows are model-written from public reports and AWS's
//! reference, and none was run on AWS.

mod catalog;
mod identities;
mod refusals;

pub use catalog::{problem_catalog, rule_ids};
pub use identities::{Form, Identity, Part, Reach, Sharing, identities_of, reach_of};
pub use refusals::{Effect, Refusal, Test, refusals_of};

use super::{MADE_UP_IDS, SERVERLESS_PREFIX, TypeInfo, is_module};
use crate::template::Text;

/// What to do about a failure, as an imperative clause.
#[derive(Clone, Copy, Debug)]
pub struct WayOut {
    /// For the author of a CDK app.
    pub cdk: &'static str,
    /// For the author of a template.
    pub template: &'static str,
}

const fn for_any_tool(clause: &'static str) -> WayOut {
    WayOut { cdk: clause, template: clause }
}

/// The most entries that CloudFormation takes in each section of a template.
pub const SECTION_QUOTAS: [(&str, usize); 4] =
    [("Resources", 500), ("Outputs", 200), ("Parameters", 200), ("Mappings", 200)];

/// The size of the largest template that CloudFormation takes, from S3.
pub const TEMPLATE_BYTES_QUOTA: usize = 1 << 20;

/// The properties by which Cloud Control finds a resource, in order. `None` if Cloud Control cannot read the type.
pub fn identifying_properties(resource_type: &str) -> Option<Vec<Text>> {
    let info = TypeInfo::bundled(resource_type).filter(|info| info.readable)?;
    Some(info.primary_identifier.iter().map(Text::from).collect())
}

/// Whether a new resource of this type has an id that no other has had, even if the template names the resource.
pub fn id_is_made_up(resource_type: &str) -> bool {
    MADE_UP_IDS.contains(&resource_type) || resource_type == "AWS::ElasticLoadBalancingV2::LoadBalancer"
}

/// Whether what this property refers to must exist before the resource does. SAM moves most properties into other
/// resources: a function's `Events` may name the API that names the function, and that is no circle.
pub fn orders_creation(resource_type: &str, property: &str) -> bool {
    match resource_type {
        "AWS::Serverless::Function" => matches!(property, "Environment" | "Layers" | "Policies" | "Role" | "VpcConfig"),
        _ => !resource_type.starts_with(SERVERLESS_PREFIX) && !is_module(resource_type),
    }
}
