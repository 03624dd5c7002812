//! The credentials of the caller or of a role, and when they are renewed.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use aws_config::{SdkConfig, identity::IdentityCache};
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider, error::CredentialsError, future},
};
use aws_smithy_async::time::TimeSource;

use super::{Caller, Keys, clock::Clock, failure::Fault, secrets, sts};
use crate::{
    error::Failure,
    source::{BoxFuture, Role},
    template::Text,
};

/// Credentials are renewed this long before they expire.
const MARGIN: Duration = Duration::from_secs(60);

pub(super) enum KeySource {
    Caller { caller: Arc<dyn Caller>, region: Text },
    Role { base: Arc<Identity>, role: Role, config: Box<SdkConfig> },
}

pub(super) struct Identity {
    key_source: KeySource,
    clock: Clock,
    /// The failure to get credentials, if a retry would not cure it. The lock is held while they are fetched.
    lasting_fault: tokio::sync::Mutex<Option<Fault>>,
    /// The present credentials come last. Earlier credentials are kept so that they too can be redacted from errors.
    history: Mutex<Vec<Credentials>>,
}

impl Identity {
    pub(super) fn new(key_source: KeySource, clock: Clock) -> Arc<Self> {
        Arc::new(Self { key_source, clock, lasting_fault: None.into(), history: Mutex::default() })
    }

    /// Gives `config`, set to sign with whatever [`Self::current`] last gave.
    pub(super) fn signing(self: &Arc<Self>, config: &SdkConfig) -> SdkConfig {
        signed_by(config, Latest(Arc::clone(self)))
    }

    pub(super) async fn current(&self) -> Result<Credentials, Fault> {
        let soon = self.clock.now() + MARGIN;
        self.fetch_unless(|latest| latest.expiry().is_none_or(|expiry| soon < expiry)).await
    }

    /// Runs a call that is signed with `used`. A refusal is worth a retry if the signature can be mended: by
    /// setting the clock, or by getting other credentials than those that have expired.
    pub(super) async fn watch<T>(
        &self,
        used: &Credentials,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        match self.clock.correcting(call).await {
            Err(fault) if fault.is_lasting() && fault.failure.is_expiry() && self.replace(used).await => {
                Err(fault.into_glitch())
            }
            outcome => outcome,
        }
    }

    pub(super) fn without_secrets(&self, mut failure: Failure) -> Failure {
        for credentials in self.history().iter() {
            failure.message = secrets::hide(&failure.message, credentials);
        }
        match &self.key_source {
            KeySource::Role { base, .. } => base.without_secrets(failure),
            KeySource::Caller { .. } => Failure { message: secrets::hide_token_header(&failure.message), ..failure },
        }
    }

    fn history(&self) -> MutexGuard<'_, Vec<Credentials>> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn latest(&self) -> Option<Credentials> {
        self.history().last().cloned()
    }

    /// Fetches credentials again, and says whether they differ from `expired`. Even credentials with no stated expiry
    /// may have been rotated.
    async fn replace(&self, expired: &Credentials) -> bool {
        let differs = |other: &Credentials| {
            other.access_key_id() != expired.access_key_id() || other.session_token() != expired.session_token()
        };
        self.fetch_unless(differs).await.is_ok_and(|fetched| differs(&fetched))
    }

    async fn fetch_unless(&self, is_good: impl Fn(&Credentials) -> bool) -> Result<Credentials, Fault> {
        let mut lasting_fault = self.lasting_fault.lock().await;
        if let Some(latest) = self.latest()
            && is_good(&latest)
        {
            return Ok(latest);
        }
        if let Some(fault) = lasting_fault.as_ref() {
            return Err(fault.clone());
        }
        let fetched = self.fetch().await;
        match &fetched {
            Ok(credentials) => self.history().push(credentials.clone()),
            Err(fault) if fault.is_lasting() => *lasting_fault = Some(fault.clone()),
            Err(_) => {}
        }
        fetched
    }

    fn fetch(&self) -> BoxFuture<'_, Result<Credentials, Fault>> {
        Box::pin(async move {
            match &self.key_source {
                KeySource::Caller { caller, region } => match caller.keys(region).await {
                    Ok(keys) => Ok(credentials_of(keys)),
                    Err(failure) => Err(as_missing_credentials(failure).into()),
                },
                KeySource::Role { base, role, config } => {
                    let base_credentials = base.current().await?;
                    let config = signed_by(config, base_credentials.clone());
                    base.watch(&base_credentials, sts::assume(role, &config)).await
                }
            }
        })
    }
}

fn signed_by(config: &SdkConfig, provider: impl ProvideCredentials + 'static) -> SdkConfig {
    let provider = SharedCredentialsProvider::new(provider);
    config.to_builder().credentials_provider(provider).identity_cache(IdentityCache::no_cache()).build()
}

fn credentials_of(keys: Keys) -> Credentials {
    let expiry = keys.expiration.and_then(|millis| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis)));
    Credentials::new(keys.access_key_id, keys.secret_access_key, keys.session_token, expiry, "caller")
}

/// Renames a credential provider's failure. Its `AccessDenied` would otherwise look like a denied read, and not throw.
fn as_missing_credentials(failure: Failure) -> Failure {
    if failure.code == Failure::NO_CREDENTIALS {
        return failure;
    }
    Failure { code: Failure::NO_CREDENTIALS.into(), message: failure.to_string(), thrown: failure.thrown }
}

/// Hands the SDK an identity's present credentials.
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
        future::ProvideCredentials::ready(self.0.latest().ok_or_else(CredentialsError::not_loaded_no_source))
    }
}
