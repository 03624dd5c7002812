//! Connections, with the proxy and the certificates that the caller's environment names.

mod certificates;
#[cfg(feature = "node")]
mod plain;
mod proxy;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use aws_smithy_http_client::{
    Connector,
    proxy::ProxyConfig,
    tls::{self, TlsContext, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::{
    http::{HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector},
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
    runtime_components::RuntimeComponents,
};
use aws_smithy_types::{body::SdkBody, byte_stream::ByteStream};

use super::{Variables, failure::Fault};

/// The SDK's own limit, for the requests that do not come from the SDK.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(3100);

/// A pool of connections. It holds no credentials, so it may outlive an evaluation.
#[derive(Clone, Default)]
pub struct Connections {
    pool: Arc<Pool>,
    proxies_only_tls: bool,
}

#[derive(Default)]
struct Pool {
    variables: Variables,
    extra_roots: String,
    connectors: Mutex<HashMap<ConnectorKind, SharedHttpConnector>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ConnectorKind {
    is_tls: bool,
    may_use_proxy: bool,
    timeouts: Timeouts,
}

/// The client of instance metadata sets shorter time-outs than other clients, so it needs its own connector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Timeouts {
    connect: Option<Duration>,
    read: Option<Duration>,
}

impl Connections {
    /// `variables` has those for proxies and certificates. `extra_roots` is PEM text of more certificates to trust.
    pub fn new(variables: Variables, extra_roots: String) -> Self {
        let pool = Pool { variables, extra_roots, connectors: Mutex::default() };
        Self { pool: Arc::new(pool), proxies_only_tls: false }
    }

    /// The same pool, for a client that may ask a container's or an instance's own service. Those speak plain HTTP,
    /// so a proxy would see the credentials, or would answer with those of its own machine.
    pub(super) fn proxying_only_tls(&self) -> Self {
        Self { pool: Arc::clone(&self.pool), proxies_only_tls: true }
    }

    /// Sends a request that does not come from the SDK, and gives the response with its whole body.
    pub(super) async fn exchange(&self, request: HttpRequest) -> Result<(HttpResponse, Vec<u8>), Fault> {
        let timeouts = Timeouts { connect: Some(CONNECT_TIMEOUT), read: None };
        let mut response = self.send(request, timeouts).await.map_err(|error| Fault::of_connection(&error))?;
        let stream = ByteStream::new(std::mem::replace(response.body_mut(), SdkBody::taken()));
        let body = stream.collect().await.map_err(|_| Fault::malformed("the reply is cut short"))?;
        Ok((response, body.to_vec()))
    }

    fn send(&self, request: HttpRequest, timeouts: Timeouts) -> HttpConnectorFuture {
        let is_tls = request.uri().starts_with("https:");
        let kind = ConnectorKind { is_tls, may_use_proxy: is_tls || !self.proxies_only_tls, timeouts };
        match self.pool.connector(kind) {
            Ok(connector) => connector.call(request),
            Err(problem) => HttpConnectorFuture::ready(Err(ConnectorError::user(problem.into()))),
        }
    }
}

impl Pool {
    fn connector(&self, kind: ConnectorKind) -> Result<SharedHttpConnector, String> {
        let mut connectors = self.connectors.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(connector) = connectors.get(&kind) {
            return Ok(connector.clone());
        }
        let connector = SharedHttpConnector::new(self.build_connector(kind)?);
        connectors.insert(kind, connector.clone());
        Ok(connector)
    }

    fn build_connector(&self, kind: ConnectorKind) -> Result<Connector, String> {
        let mut settings = HttpConnectorSettings::builder();
        settings.set_connect_timeout(kind.timeouts.connect).set_read_timeout(kind.timeouts.read);
        let proxy =
            if kind.may_use_proxy { proxy::for_scheme(&self.variables, kind.is_tls)? } else { ProxyConfig::disabled() };
        let builder = Connector::builder().connector_settings(settings.build()).proxy_config(proxy);
        if !kind.is_tls {
            return Ok(builder.build_http());
        }
        let trust_store = certificates::trust_store(&self.variables, &self.extra_roots)?;
        let context = TlsContext::builder().with_trust_store(trust_store).build().map_err(|error| error.to_string())?;
        Ok(builder.tls_provider(tls::Provider::Rustls(CryptoMode::AwsLc)).tls_context(context).build())
    }
}

/// The value of a variable that is set and not empty. Its name in lower case wins, as in curl.
fn variable<'a>(variables: &'a Variables, name: &str) -> Option<&'a str> {
    let value_of = |name: &str| variables.get(name).map(String::as_str).filter(|value| !value.is_empty());
    value_of(&name.to_lowercase()).or_else(|| value_of(name))
}

/// The variables are left out, since a proxy's URL may hold a password.
impl std::fmt::Debug for Connections {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Connections")
    }
}

impl HttpClient for Connections {
    fn http_connector(&self, settings: &HttpConnectorSettings, _: &RuntimeComponents) -> SharedHttpConnector {
        let timeouts = Timeouts { connect: settings.connect_timeout(), read: settings.read_timeout() };
        SharedHttpConnector::new(TimedConnector { connections: self.clone(), timeouts })
    }
}

#[derive(Debug)]
struct TimedConnector {
    connections: Connections,
    timeouts: Timeouts,
}

impl HttpConnector for TimedConnector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        self.connections.send(request, self.timeouts)
    }
}
