//! Credentials: where they come from, and when they are renewed.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use aws_config::{SdkConfig, identity::IdentityCache};
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider, error::CredentialsError, future},
};
use serde::Deserialize;

use super::{
    Settings,
    failure::{Fault, causes},
    secrets, xml,
};
use crate::{
    error::Failure,
    source::{BoxFuture, Role},
};

/// Credentials are renewed this long before they expire.
const MARGIN: Duration = Duration::from_secs(60);

/// Credentials as a caller gives them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keys {
    pub access_key_id: String,
    pub secret_access_key: String,
    pub session_token: Option<String>,
    /// In milliseconds since 1970.
    pub expiration: Option<u64>,
}

pub type Provider = Box<dyn Fn() -> BoxFuture<'static, Result<Keys, Failure>> + Send + Sync>;

pub(super) fn no_credentials(message: String) -> Failure {
    Failure::new("CredentialsProviderError", message)
}

pub(super) enum Origin {
    Caller { settings: Arc<Settings>, config: SdkConfig },
    Role { base: Arc<Identity>, role: Role, config: SdkConfig },
}

pub(super) struct Identity {
    origin: Origin,
    /// Held while credentials are fetched, with the last failure that a retry would not cure.
    fetching: tokio::sync::Mutex<Option<Fault>>,
    /// All that were ever fetched, the present ones last.
    history: Mutex<Vec<Credentials>>,
}

impl Identity {
    pub(super) fn new(origin: Origin) -> Arc<Self> {
        Arc::new(Self { origin, fetching: None.into(), history: Mutex::default() })
    }

    pub(super) fn of_caller(settings: &Arc<Settings>, config: &SdkConfig) -> Arc<Self> {
        Self::new(Origin::Caller { settings: Arc::clone(settings), config: config.clone() })
    }

    fn history(&self) -> MutexGuard<'_, Vec<Credentials>> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `config`, signing with whatever [`Self::current`] last gave.
    pub(super) fn signing(self: &Arc<Self>, config: &SdkConfig) -> SdkConfig {
        signed_by(config, Latest(Arc::clone(self)))
    }

    pub(super) async fn current(&self) -> Result<Credentials, Fault> {
        self.fetch_unless(|latest| latest.expiry().is_none_or(|expiry| SystemTime::now() + MARGIN < expiry)).await
    }

    /// `outcome`, but worth a retry if `used` had expired and others can be had. Credentials with no stated
    /// expiry may have been replaced in their file or their provider.
    pub(super) async fn renewing<T>(&self, used: &Credentials, outcome: Result<T, Fault>) -> Result<T, Fault> {
        match outcome {
            Err(fault) if fault.failure.is_expiry() && self.renew(used).await => Err(fault.retried()),
            other => other,
        }
    }

    /// Whether other credentials than `refused` can be had.
    async fn renew(&self, refused: &Credentials) -> bool {
        let differs = |other: &Credentials| {
            (other.access_key_id(), other.session_token()) != (refused.access_key_id(), refused.session_token())
        };
        self.fetch_unless(differs).await.is_ok_and(|renewed| differs(&renewed))
    }

    async fn fetch_unless(&self, is_good: impl Fn(&Credentials) -> bool) -> Result<Credentials, Fault> {
        let mut lasting_fault = self.fetching.lock().await;
        let latest = self.history().last().filter(|latest| is_good(latest)).cloned();
        match (latest, lasting_fault.as_ref()) {
            (Some(latest), _) => return Ok(latest),
            (_, Some(fault)) => return Err(fault.clone()),
            _ => {}
        }
        let fetched = self.fetch().await;
        match &fetched {
            Ok(credentials) => self.history().push(credentials.clone()),
            Err(fault) => *lasting_fault = fault.is_lasting().then(|| fault.clone()),
        }
        fetched
    }

    fn fetch(&self) -> BoxFuture<'_, Result<Credentials, Fault>> {
        Box::pin(async move {
            match &self.origin {
                Origin::Role { base, role, config } => {
                    let credentials = base.current().await?;
                    base.renewing(&credentials, assume(credentials.clone(), role, config).await).await
                }
                Origin::Caller { settings, config } => match &settings.credentials {
                    Some(provider) => Ok(from_keys(provider().await.map_err(of_provider)?)),
                    None => match from_chain(settings, config).await {
                        Err(fault) => Err(Fault { failure: settings.without_secrets(fault.failure).await, ..fault }),
                        credentials => credentials,
                    },
                },
            }
        })
    }

    pub(super) fn without_secrets(&self, failure: Failure) -> Failure {
        let history = self.history().clone();
        let keys = history.iter().flat_map(|it| [it.secret_access_key(), it.access_key_id()]);
        let failure = secrets::hide(failure, keys.chain(history.iter().filter_map(Credentials::session_token)));
        match &self.origin {
            Origin::Role { base, .. } => base.without_secrets(failure),
            Origin::Caller { .. } => failure,
        }
    }
}

fn signed_by(config: &SdkConfig, provider: impl ProvideCredentials + 'static) -> SdkConfig {
    let provider = SharedCredentialsProvider::new(provider);
    config.to_builder().credentials_provider(provider).identity_cache(IdentityCache::no_cache()).build()
}

fn from_keys(keys: Keys) -> Credentials {
    let expiry = keys.expiration.and_then(|millis| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis)));
    Credentials::new(keys.access_key_id, keys.secret_access_key, keys.session_token, expiry, "caller")
}

async fn from_chain(settings: &Settings, config: &SdkConfig) -> Result<Credentials, Fault> {
    let (chain, role) = settings.load_chain(config.region().map(|region| region.as_ref().into())).await?;
    let none = || match &settings.profile {
        Some(name) => no_credentials(format!("the profile '{name}', or its source_profile, gives no credentials")),
        None => no_credentials("no credentials were found".to_owned()),
    };
    let provider = chain.credentials_provider().ok_or_else(none)?;
    let credentials = provider.provide_credentials().await.map_err(|error| match error {
        CredentialsError::CredentialsNotLoaded(_) => none(),
        other => no_credentials(without_output(causes(&other))),
    })?;
    match role {
        Some(role) => {
            assume(credentials, &role, config).await.map_err(|it| Fault { failure: of_provider(it.failure), ..it })
        }
        None => Ok(credentials),
    }
}

/// The SDK quotes what a `credential_process` printed, where that is not what it expects.
fn without_output(mut message: String) -> String {
    const UNREADABLE: &str = "could not parse response";
    if let Some(at) = message.find(UNREADABLE) {
        message.truncate(at + UNREADABLE.len());
    }
    message
}

/// Under its own code, a provider's `AccessDenied` would pass for a denied read, and be reported.
fn of_provider(failure: Failure) -> Failure {
    Failure { thrown: failure.thrown, ..no_credentials(failure.to_string()) }
}

async fn assume(base: Credentials, role: &Role, config: &SdkConfig) -> Result<Credentials, Fault> {
    let request =
        sts(&signed_by(config, base)).assume_role().role_arn(role.arn.as_str()).role_session_name("cfn-evaluate");
    let reply = request.set_external_id(role.external_id.as_ref().map(ToString::to_string)).send().await?;
    let keys = reply.credentials.filter(|it| !it.access_key_id.is_empty() && !it.secret_access_key.is_empty());
    let keys = keys.ok_or_else(|| Fault::malformed("the reply holds no credentials"))?;
    let expiry = SystemTime::try_from(keys.expiration).ok();
    Ok(Credentials::new(keys.access_key_id, keys.secret_access_key, Some(keys.session_token), expiry, "role"))
}

pub(super) fn sts(config: &SdkConfig) -> aws_sdk_sts::Client {
    aws_sdk_sts::Client::from_conf(aws_sdk_sts::config::Builder::from(config).interceptor(xml::WholeXml).build())
}

struct Latest(Arc<Identity>);

impl std::fmt::Debug for Latest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Latest")
    }
}

impl ProvideCredentials for Latest {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::ready(
            self.0.history().last().cloned().ok_or_else(CredentialsError::not_loaded_no_source),
        )
    }
}
