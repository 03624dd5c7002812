//! The SDK's configuration. It comes from the caller's variables and not the process's: in Jest and in a
//! worker, `process.env` is a copy that Rust does not see.

use std::{sync::Arc, time::Duration};

use aws_config::{
    BehaviorVersion, Region, SdkConfig, retry::RetryConfig, stalled_stream_protection::StalledStreamProtectionConfig,
    timeout::TimeoutConfig,
};
use aws_types::os_shim_internal::Env;

use super::{Caller, Connections, MISSING_REGION, Variables, clock::Clock, retry::Retries};
use crate::{error::Failure, template::Text};

/// The CDK makes this many attempts.
const DEFAULT_ATTEMPTS: u32 = 7;
/// A Cloud Control handler can take many seconds.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// How to reach AWS.
pub struct Settings {
    /// Gives the variables and the credentials.
    pub caller: Arc<dyn Caller>,
    /// It wins over the region in the caller's variables.
    pub region: Option<Text>,
    /// The limit for one attempt.
    pub timeout: Option<Duration>,
    /// The connections to reuse.
    pub connections: Connections,
}

impl Settings {
    /// The configuration for `region`, or for the default one. It has no credentials and makes no retries, since
    /// the SDK's clients must share both with the calls to EC2 and SSM.
    pub(super) async fn sdk_config(
        &self,
        variables: &Variables,
        region: Option<&Text>,
        clock: &Clock,
    ) -> Result<SdkConfig, Failure> {
        // The loader may ask the instance's metadata service for the region, and that request must not use a proxy.
        let mut loader = aws_config::defaults(BehaviorVersion::v2026_12_14())
            .http_client(self.connections.proxying_only_tls())
            .env(Env::from(variables.clone()))
            .no_credentials()
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::builder().operation_attempt_timeout(self.attempt_timeout()).build())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .disable_clock_skew_correction(true)
            .time_source(clock.clone());
        if let Some(region) = region.or(self.region.as_ref()) {
            loader = loader.region(Region::new(region.to_string()));
        }
        let config = loader.load().await;
        if config.region().is_none() {
            return Err(Failure::new(MISSING_REGION, ""));
        }
        Ok(config.into_builder().http_client(self.connections.clone()).build())
    }

    pub(super) fn retries(&self, variables: &Variables) -> Retries {
        let attempts = variables.get("AWS_MAX_ATTEMPTS").and_then(|attempts| attempts.parse().ok());
        Retries::new(attempts.unwrap_or(DEFAULT_ATTEMPTS), self.attempt_timeout())
    }

    fn attempt_timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}
