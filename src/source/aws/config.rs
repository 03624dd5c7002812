//! The SDK's configuration, from the caller's environment rather than the process's: in Jest and in a
//! worker, `process.env` is a copy that Rust does not see.

use std::{collections::HashMap, time::Duration};

use aws_config::{
    BehaviorVersion, ConfigLoader, Region, SdkConfig, profile::ProfileSet, retry::RetryConfig,
    stalled_stream_protection::StalledStreamProtectionConfig, timeout::TimeoutConfig,
};
use aws_types::os_shim_internal::{Env, Fs};

use super::{
    Connections, MISSING_REGION, Provider, credentials::no_credentials, failure::causes, retry::Retries, secrets,
};
use crate::{error::Failure, source::Role, template::Text};

/// As many as the CDK toolkit makes.
const ATTEMPTS: u32 = 7;
/// A Cloud Control handler can take many seconds.
const TIMEOUT: Duration = Duration::from_secs(20);

/// As variables. In lower case, they are the keys of a profile.
const SECRETS: [&str; 4] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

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

    async fn profiles(&self) -> Result<ProfileSet, Failure> {
        let (environment, name) =
            (Env::from(self.environment.clone()), self.profile.as_ref().map(|it| it.to_string().into()));
        let profiles = aws_config::profile::load(&Fs::real(), &environment, &Default::default(), name).await;
        profiles.map_err(|error| no_credentials(causes(&error)))
    }

    /// The profiles, if `profile` names one. The SDK would pass over a missing one, to some other identity.
    async fn check_profile(&self) -> Result<Option<ProfileSet>, Failure> {
        let has_keys = self.environment.contains_key("AWS_ACCESS_KEY_ID");
        let variable = self.environment.get("AWS_PROFILE").filter(|name| !has_keys && *name != "default");
        let Some(name) = self.profile.as_deref().or(variable.map(String::as_str)) else { return Ok(None) };
        let profiles = self.profiles().await?;
        if profiles.get_profile(name).is_none() {
            return Err(no_credentials(format!("the profile '{name}' is not in the AWS configuration files")));
        }
        Ok(self.profile.is_some().then_some(profiles))
    }

    /// For a failure to assume a profile's role, which is signed with keys from the environment or the files.
    pub(super) async fn without_secrets(&self, failure: Failure) -> Failure {
        let profiles = self.profiles().await.ok();
        let profiles = profiles.iter().flat_map(|set| set.profiles().filter_map(|name| set.get_profile(name)));
        let in_files = profiles.flat_map(|it| SECRETS.iter().filter_map(|name| it.get(&name.to_lowercase())));
        let in_environment = SECRETS.iter().filter_map(|name| self.environment.get(*name).map(String::as_str));
        secrets::hide(failure, in_environment.chain(in_files))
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
                _ => environment
                    .retain(|name, _| !SECRETS.contains(&name.as_str()) && name != "AWS_WEB_IDENTITY_TOKEN_FILE"),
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
            None => self.profiles().await.ok().and_then(|profiles| profiles.get("max_attempts")?.parse().ok()),
        };
        Retries::new(attempts.unwrap_or(ATTEMPTS), self.timeout.unwrap_or(TIMEOUT))
    }
}
