//! The [`Api`] on the AWS SDK for Rust.

mod caller;
mod calls;
mod clock;
mod config;
mod ec2;
mod failure;
mod http;
mod identity;
mod retry;
mod secrets;
mod signed;
mod stored;
mod sts;
mod xml;

use std::sync::{Arc, Mutex, PoisonError};

use aws_config::SdkConfig;
pub use caller::{Caller, Keys, Variables};
pub use config::Settings;
use foldhash::HashMap;
pub use http::Connections;
use tokio::sync::OnceCell;

use self::{
    clock::Clock,
    failure::Fault,
    identity::{Identity, KeySource},
    retry::Retries,
};
use super::{Api, BoxFuture, Reply, Request, Route, refusal::MALFORMED_ROLE_ARN};
use crate::{error::Failure, place::Place};

/// The failure of a call that has no region to go to.
pub const MISSING_REGION: &str = "MissingRegion";

/// AWS as one caller sees it. It keeps that caller's variables and credentials, so it serves one evaluation.
pub struct Aws {
    settings: Settings,
    clock: Clock,
    variables: OnceCell<Variables>,
    own_identity: OnceCell<Arc<Identity>>,
    clients: Mutex<HashMap<Route, Arc<OnceCell<Client>>>>,
}

/// Calls one region as one identity.
struct Client {
    config: SdkConfig,
    identity: Arc<Identity>,
    clock: Clock,
    retries: Retries,
    connections: Connections,
    cloud_formation: aws_sdk_cloudformation::Client,
    cloud_control: aws_sdk_cloudcontrol::Client,
}

impl Aws {
    /// It makes no call until it is asked something.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            clock: Clock::default(),
            variables: OnceCell::new(),
            own_identity: OnceCell::new(),
            clients: Mutex::default(),
        }
    }

    async fn connect(&self, route: &Route) -> Result<Client, Failure> {
        let variables = self.variables.get_or_try_init(|| self.settings.caller.variables()).await?;
        let unsigned = self.settings.sdk_config(variables, route.region.as_ref(), &self.clock).await?;
        let identity = self.identity(route, &unsigned).await;
        let config = identity.signing(&unsigned);
        let cloud_formation = aws_sdk_cloudformation::config::Builder::from(&config).interceptor(xml::WholeXml).build();
        Ok(Client {
            cloud_formation: aws_sdk_cloudformation::Client::from_conf(cloud_formation),
            cloud_control: aws_sdk_cloudcontrol::Client::new(&config),
            clock: self.clock.clone(),
            retries: self.settings.retries(variables),
            connections: self.settings.connections.clone(),
            config,
            identity,
        })
    }

    async fn identity(&self, route: &Route, config: &SdkConfig) -> Arc<Identity> {
        let create_own = || async {
            let key_source =
                KeySource::Caller { caller: Arc::clone(&self.settings.caller), region: region_of(config).into() };
            Identity::new(key_source, self.clock.clone())
        };
        let own = Arc::clone(self.own_identity.get_or_init(create_own).await);
        let Some(role) = &route.role else {
            return own;
        };
        Identity::new(
            KeySource::Role { base: own, role: role.clone(), config: Box::new(config.clone()) },
            self.clock.clone(),
        )
    }

    fn client_slot(&self, route: &Route) -> Arc<OnceCell<Client>> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(clients.entry(route.clone()).or_default())
    }
}

impl Api for Aws {
    fn call<'a>(&'a self, request: &'a Request, route: &'a Route) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let slot = self.client_slot(route);
            let client = slot.get_or_try_init(|| self.connect(route)).await?;
            let reply = client.retries.run(|| client.attempt(request, route)).await;
            reply.map_err(|failure| client.identity.without_secrets(failure))
        })
    }
}

impl Client {
    async fn attempt(&self, request: &Request, route: &Route) -> Result<Reply, Fault> {
        if let (Request::GetCallerIdentity, Some(role)) = (request, &route.role) {
            self.identity.current().await?;
            return self.reply_with_place(&role.arn);
        }
        let credentials = self.identity.current().await.map_err(name_malformed_role)?;
        let call = self.retries.within_time(self.send(request, &credentials));
        self.identity.watch(&credentials, call).await
    }

    fn region(&self) -> &str {
        region_of(&self.config)
    }

    /// A reply that names this region, in the account of an IAM or STS ARN.
    fn reply_with_place(&self, arn: &str) -> Result<Reply, Fault> {
        let fields: Vec<&str> = arn.split(':').collect();
        let [_, partition, _, _, account, ..] = fields[..] else {
            return Err(Fault::malformed("the identity has no ARN"));
        };
        let place = Place { partition: partition.into(), region: self.region().into(), account: account.into() };
        Ok(Reply { place: Some(place), ..Reply::default() })
    }
}

fn region_of(config: &SdkConfig) -> &str {
    config.region().map_or("", AsRef::as_ref)
}

/// Renames STS's `ValidationError` for a bad `RoleArn`, which would otherwise look like a failure of the read itself.
fn name_malformed_role(mut fault: Fault) -> Fault {
    if fault.failure.code == "ValidationError" {
        fault.failure.code = MALFORMED_ROLE_ARN.into();
    }
    fault
}
