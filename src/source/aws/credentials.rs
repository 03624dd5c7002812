//! Credentials: where they come from, when they are renewed, and keeping them out of errors.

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
    xml,
};
use crate::{
    error::Failure,
    source::{BoxFuture, Role},
};

/// Credentials are renewed this long before they expire.
const MARGIN: Duration = Duration::from_secs(60);
/// Anything shorter is a dummy, and would match ordinary words.
const SHORTEST_SECRET: usize = 8;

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

    /// Whether other credentials than `refused` can be had.
    pub(super) async fn renew(&self, refused: &Credentials) -> bool {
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
                Origin::Role { base, role, config } => assume(base.current().await?, role, config).await,
                Origin::Caller { settings, config } => match &settings.credentials {
                    Some(provider) => Ok(from_keys(provider().await?)),
                    None => from_chain(settings, config).await,
                },
            }
        })
    }

    /// AWS quotes the request, session token and all, when a signature does not match.
    pub(super) fn without_secrets(&self, mut failure: Failure) -> Failure {
        for credentials in self.history().iter() {
            let secrets = [credentials.secret_access_key(), credentials.access_key_id()].into_iter();
            for secret in secrets.chain(credentials.session_token()).filter(|secret| secret.len() >= SHORTEST_SECRET) {
                failure.message = failure.message.replace(secret, "(credential)");
            }
        }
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
    let provider =
        chain.credentials_provider().ok_or_else(|| no_credentials("no credentials were found".to_owned()))?;
    let credentials = provider.provide_credentials().await.map_err(|error| match error {
        CredentialsError::CredentialsNotLoaded(_) => no_credentials("no credentials were found".to_owned()),
        other => no_credentials(causes(&other)),
    })?;
    match role {
        Some(role) => {
            assume(credentials, &role, config).await.map_err(|it| no_credentials(it.failure.to_string()).into())
        }
        None => Ok(credentials),
    }
}

async fn assume(base: Credentials, role: &Role, config: &SdkConfig) -> Result<Credentials, Fault> {
    let request =
        sts(&signed_by(config, base)).assume_role().role_arn(role.arn.as_str()).role_session_name("cfn-evaluate");
    let reply = request.set_external_id(role.external_id.as_ref().map(ToString::to_string)).send().await?;
    let keys = reply.credentials.ok_or_else(|| Fault::malformed("the reply holds no credentials"))?;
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
