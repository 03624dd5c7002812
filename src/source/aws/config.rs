//! The SDK's configuration, from the caller's environment rather than the process's: in Jest and in a
//! worker, `process.env` is a copy that Rust does not see.

use std::{collections::HashMap, time::Duration};

use aws_config::{
    BehaviorVersion, ConfigLoader, Region, SdkConfig, profile::ProfileSet, retry::RetryConfig,
    stalled_stream_protection::StalledStreamProtectionConfig, timeout::TimeoutConfig,
};
use aws_types::os_shim_internal::{Env, Fs};

use super::{Connections, MISSING_REGION, Provider, credentials::no_credentials, retry::Retries};
use crate::{error::Failure, source::Role, template::Text};

/// As many as the CDK toolkit makes.
const ATTEMPTS: u32 = 7;
/// A Cloud Control handler can take many seconds.
const TIMEOUT: Duration = Duration::from_secs(20);

const KEY_VARIABLES: [&str; 5] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
];

/// How to reach AWS.
pub struct Settings {
    pub environment: HashMap<String, String>,
    pub region: Option<Text>,
    pub profile: Option<Text>,
    /// `None` is the standard chain, or the profile.
    pub credentials: Option<Provider>,
    /// For one attempt.
    pub timeout: Option<Duration>,
    pub connections: Connections,
}

impl Settings {
    fn loader(&self, environment: HashMap<String, String>, region: Option<Text>) -> ConfigLoader {
        let timeouts = TimeoutConfig::builder().operation_attempt_timeout(self.timeout.unwrap_or(TIMEOUT));
        let mut loader = aws_config::defaults(BehaviorVersion::v2026_12_14())
            .env(Env::from(environment))
            .http_client(self.connections.clone())
            .timeout_config(timeouts.build())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        if let Some(region) = region.or_else(|| self.region.clone()) {
            loader = loader.region(Region::new(region.to_string()));
        }
        if let Some(profile) = &self.profile {
            loader = loader.profile_name(profile.as_str());
        }
        loader
    }

    /// All but the credentials and the retries, which the SDK and the hand-made EC2 calls must share.
    pub(super) async fn load(&self, region: Option<Text>) -> Result<SdkConfig, Failure> {
        let loader =
            self.loader(self.environment.clone(), region).no_credentials().retry_config(RetryConfig::disabled());
        let config = loader.load().await;
        match config.region() {
            Some(_) => Ok(config),
            None => Err(self.check_profile().await.err().unwrap_or_else(|| Failure::new(MISSING_REGION, ""))),
        }
    }

    async fn profiles(&self) -> Option<ProfileSet> {
        let (environment, name) =
            (Env::from(self.environment.clone()), self.profile.as_ref().map(|it| it.to_string().into()));
        aws_config::profile::load(&Fs::real(), &environment, &Default::default(), name).await.ok()
    }

    async fn check_profile(&self) -> Result<Option<ProfileSet>, Failure> {
        let Some(name) = &self.profile else { return Ok(None) };
        let profiles = self.profiles().await.filter(|profiles| profiles.get_profile(name).is_some());
        profiles
            .map(Some)
            .ok_or_else(|| no_credentials(format!("the profile '{name}' is not in the AWS configuration files")))
    }

    /// The configuration whose provider gives the caller's credentials, and a role to assume with them.
    ///
    /// The SDK's chain lets keys in the environment win over a named profile, and goes on to other sources
    /// if the profile has none. Either would be another identity than the one that was asked for.
    pub(super) async fn load_chain(&self, region: Option<Text>) -> Result<(SdkConfig, Option<Role>), Failure> {
        let (mut environment, mut role) = (self.environment.clone(), None);
        if let Some(profiles) = self.check_profile().await? {
            let has_source = profiles
                .profiles()
                .any(|name| profiles.get_profile(name).and_then(|it| it.get("credential_source")).is_some());
            match (profiles.get("credential_source"), profiles.get("role_arn")) {
                (Some("Environment"), Some(arn)) => {
                    role = Some(Role { arn: arn.into(), external_id: profiles.get("external_id").map(Text::from) });
                }
                _ => environment.retain(|name, _| !KEY_VARIABLES.contains(&name.as_str())),
            }
            if !has_source || profiles.get("role_arn").is_none() {
                environment.retain(|name, _| !name.starts_with("AWS_CONTAINER_"));
                environment.insert("AWS_EC2_METADATA_DISABLED".to_owned(), "true".to_owned());
            }
        }
        Ok((self.loader(environment, region).retry_config(RetryConfig::standard()).load().await, role))
    }

    pub(super) async fn retries(&self) -> Retries {
        let attempts = match self.environment.get("AWS_MAX_ATTEMPTS") {
            Some(attempts) => attempts.parse().ok(),
            None => self.profiles().await.and_then(|profiles| profiles.get("max_attempts")?.parse().ok()),
        };
        Retries::new(attempts.unwrap_or(ATTEMPTS), self.timeout.unwrap_or(TIMEOUT))
    }
}
