//! The [`Api`] on the AWS SDK for Rust.

mod calls;
mod config;
mod credentials;
mod ec2;
mod failure;
mod http;
mod retry;
mod secrets;
mod xml;

use std::sync::{Arc, Mutex, PoisonError};

use aws_config::SdkConfig;
pub use config::Settings;
pub use credentials::{Keys, Provider};
use foldhash::HashMap;
pub use http::Connections;
use tokio::sync::OnceCell;

use self::{
    credentials::{Identity, Origin},
    failure::Fault,
    retry::Retries,
};
use super::{Api, BoxFuture, Reply, Request, Route};
use crate::{error::Failure, place::Place};

/// The failure of a call that has no region to go to.
pub const MISSING_REGION: &str = "MissingRegion";

/// AWS as one caller sees it. It reads that caller's profile and credentials afresh, so it serves one evaluation.
pub struct Aws {
    settings: Arc<Settings>,
    caller: OnceCell<Arc<Identity>>,
    clients: Mutex<HashMap<Route, Arc<OnceCell<Client>>>>,
}

/// One region, as one identity.
struct Client {
    config: SdkConfig,
    identity: Arc<Identity>,
    retries: Retries,
    connections: Connections,
    cloud_formation: aws_sdk_cloudformation::Client,
    cloud_control: aws_sdk_cloudcontrol::Client,
}

impl Aws {
    pub fn new(settings: Settings) -> Self {
        Self { settings: Arc::new(settings), caller: OnceCell::new(), clients: Mutex::default() }
    }

    async fn connect(&self, route: &Route) -> Result<Client, Failure> {
        let config = self.settings.load(route.region.clone()).await?;
        let caller = self.caller.get_or_init(|| async { Identity::of_caller(&self.settings, &config) }).await;
        let identity = match &route.role {
            Some(role) => {
                Identity::new(Origin::Role { base: Arc::clone(caller), role: role.clone(), config: config.clone() })
            }
            None => Arc::clone(caller),
        };
        let config = identity.signing(&config);
        let cloud_formation = aws_sdk_cloudformation::config::Builder::from(&config).interceptor(xml::WholeXml).build();
        Ok(Client {
            cloud_formation: aws_sdk_cloudformation::Client::from_conf(cloud_formation),
            cloud_control: aws_sdk_cloudcontrol::Client::new(&config),
            retries: self.settings.retries().await,
            connections: self.settings.connections.clone(),
            config,
            identity,
        })
    }
}

impl Api for Aws {
    fn call<'a>(&'a self, request: &'a Request, route: &'a Route) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let slot = Arc::clone(
                self.clients.lock().unwrap_or_else(PoisonError::into_inner).entry(route.clone()).or_default(),
            );
            let client = slot.get_or_try_init(|| self.connect(route)).await?;
            let reply = client.retries.run(|| client.attempt(request, route)).await;
            reply.map_err(|failure| client.identity.without_secrets(failure))
        })
    }
}

impl Client {
    async fn attempt(&self, request: &Request, route: &Route) -> Result<Reply, Fault> {
        let credentials = self.identity.current().await?;
        if let (Request::GetCallerIdentity, Some(role)) = (request, &route.role) {
            return self.reply_with_place(&role.arn);
        }
        let outcome = self.retries.within_time(self.send(request, &credentials)).await;
        self.identity.renewing(&credentials, outcome).await
    }

    fn region(&self) -> &str {
        self.config.region().map_or("", AsRef::as_ref)
    }

    /// This region, in the account of an IAM or STS ARN.
    fn reply_with_place(&self, arn: &str) -> Result<Reply, Fault> {
        let [_, partition, _, _, account, ..] = arn.split(':').collect::<Vec<_>>()[..] else {
            return Err(Fault::malformed("the identity has no ARN"));
        };
        let place = Place { partition: partition.into(), region: self.region().into(), account: account.into() };
        Ok(Reply { place: Some(place), ..Reply::default() })
    }
}
