//! Chooses who reads a stack of a CDK app: its lookup role, or else its deploy role, or else the caller.
//!
//! Every call made here goes through the cache, so the evaluation does not repeat it.

use std::sync::Arc;

use super::{CachingSource, Entered, Environment, Request, Role, Route, readers::Readers};
use crate::{
    error::{Error, Failure},
    facts::UNREACHABLE,
    place::{self, Place},
    template::Text,
};

/// A role that cannot read the stack.
struct PassedOver {
    /// Such as "lookup role".
    title: &'static str,
    arn: Text,
    obstacle: Obstacle,
}

enum Obstacle {
    NotAssumed(Arc<Failure>),
    InOtherAccount,
    MayNotDescribe(Arc<Failure>),
}

enum Trial {
    Works(CachingSource),
    Fails(Obstacle),
    /// The toolkit's `sdk` cannot assume roles. That is expected, so there is no warning.
    NotTried,
}

pub(super) async fn enter(
    caller: &CachingSource,
    environment: &Environment,
    stack: Option<&Text>,
) -> Result<Entered, Error> {
    let caller = &stack.map_or_else(|| caller.clone(), |stack| caller.clone().around(stack.clone()));
    let own_route = Route { region: environment.region.clone(), role: None };
    let place = place_of(caller, environment, &own_route).await?;

    let mut passed_over = Vec::new();
    let mut roles = [("lookup role", &environment.lookup_role), ("deploy role", &environment.deploy_role)]
        .into_iter()
        .filter_map(|(title, role)| Some((title, fill_placeholders(role.as_ref()?, &place))));
    while let Some((title, role)) = roles.next() {
        let arn = role.arn.clone();
        match try_role(caller, role, &place, stack).await? {
            Trial::Works(first) => {
                let next_in_line = roles.map(|(_, role)| route_of(role, &place)).chain([own_route]).collect();
                let source = Readers { caller: caller.clone(), place: place.clone(), first, next_in_line };
                let warnings = warnings(&format!("its {title}"), &passed_over);
                return Ok(Entered { source: Arc::new(source), place, warnings });
            }
            Trial::Fails(obstacle) => passed_over.push(PassedOver { title, arn, obstacle }),
            Trial::NotTried => break,
        }
    }

    let own_place = identify_caller(caller, &own_route).await?;
    if own_place.account != place.account {
        return Err(no_way_in(&place, &own_place, &passed_over));
    }
    let source = Arc::new(caller.through(own_route, &place));
    Ok(Entered { source, place, warnings: warnings("your own credentials", &passed_over) })
}

/// The stack's place. Only an environment that leaves a part open costs a call.
async fn place_of(caller: &CachingSource, environment: &Environment, own_route: &Route) -> Result<Place, Error> {
    if let (Some(account), Some(region)) = (&environment.account, &environment.region) {
        let partition = place::partition_of(region).into();
        return Ok(Place { partition, region: region.clone(), account: account.clone() });
    }
    let mut place = identify_caller(caller, own_route).await?;
    if let Some(account) = &environment.account {
        place.account = account.clone();
    }
    Ok(place)
}

async fn identify_caller(caller: &CachingSource, own_route: &Route) -> Result<Place, Error> {
    identify(caller, own_route).await.map_err(|failure| Error::Aws { api: "GetCallerIdentity", failure })
}

/// Finds where `route` leads. For a route with a role, this assumes the role.
pub(super) async fn identify(caller: &CachingSource, route: &Route) -> Result<Place, Arc<Failure>> {
    let page = caller.get_by(route.clone(), Request::GetCallerIdentity).await?;
    page.place_of("Arn").ok_or_else(|| Failure::malformed("the reply names no account").into())
}

fn fill_placeholders(role: &Role, place: &Place) -> Role {
    let arn = role
        .arn
        .replace("${AWS::Partition}", &place.partition)
        .replace("${AWS::Region}", &place.region)
        .replace("${AWS::AccountId}", &place.account);
    Role { arn: arn.into(), ..role.clone() }
}

fn route_of(role: Role, place: &Place) -> Route {
    Route { region: Some(place.region.clone()), role: Some(role) }
}

async fn try_role(caller: &CachingSource, role: Role, place: &Place, stack: Option<&Text>) -> Result<Trial, Error> {
    let route = route_of(role, place);
    match identify(caller, &route).await {
        Ok(reached) if reached.account == place.account => {}
        Ok(_) => return Ok(Trial::Fails(Obstacle::InOtherAccount)),
        Err(failure) if failure.code == UNREACHABLE => return Ok(Trial::NotTried),
        Err(failure) if stops_every_role(&failure) => return Err(Error::Aws { api: "AssumeRole", failure }),
        Err(failure) => return Ok(Trial::Fails(Obstacle::NotAssumed(failure))),
    }
    let source = caller.through(route, place);
    // Only a denial rules the role out. Any other failure stays in the cache, where the evaluation will meet it.
    if let Some(stack) = stack
        && let Err(failure) = source.get(Request::DescribeStacks { stack_name: stack.clone() }).await
        && failure.is_denial()
    {
        return Ok(Trial::Fails(Obstacle::MayNotDescribe(failure)));
    }
    Ok(Trial::Works(source))
}

/// True if the caller's credentials or the way to STS have failed, which the next role would need too.
fn stops_every_role(failure: &Failure) -> bool {
    failure.is_expiry()
        || [Failure::NO_CREDENTIALS, Failure::NETWORK, Failure::TIMEOUT].contains(&failure.code.as_str())
}

/// A warning has AWS's code alone, so that the same account always gives the same result.
fn warnings(reader: &str, passed_over: &[PassedOver]) -> Vec<String> {
    if passed_over.is_empty() {
        return Vec::new();
    }
    let reasons: Vec<String> =
        passed_over.iter().map(|role| role.explain(|failure| failure.code.to_string())).collect();
    vec![format!("The stack is read with {reader}, since {}.", reasons.join(", and "))]
}

/// The error for a stack that no role can read, in another account than the caller's.
fn no_way_in(place: &Place, own_place: &Place, passed_over: &[PassedOver]) -> Error {
    let mut message =
        format!("the stack is in account {}, and the credentials are for {}", place.account, own_place.account);
    for role in passed_over {
        message.push_str("; ");
        message.push_str(&role.explain(Failure::to_string));
    }
    // A role that got in and was denied lacks a permission. Other credentials are not the remedy for that.
    for role in passed_over {
        if let Obstacle::MayNotDescribe(denial) = &role.obstacle {
            return Error::aws("DescribeStacks", Failure::new(&denial.code, message));
        }
    }
    Error::aws("AssumeRole", Failure::new(Failure::WRONG_ACCOUNT, message))
}

impl PassedOver {
    fn explain(&self, describe: impl Fn(&Failure) -> String) -> String {
        let problem = match &self.obstacle {
            Obstacle::NotAssumed(failure) => format!("cannot be assumed ({})", describe(failure)),
            Obstacle::InOtherAccount => "is in another account".to_owned(),
            Obstacle::MayNotDescribe(failure) => format!("may not describe it ({})", describe(failure)),
        };
        format!("its {} {} {problem}", self.title, self.arn)
    }
}
