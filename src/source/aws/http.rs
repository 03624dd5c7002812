//! Connections, with the proxy and the certificates that the caller's environment names.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use aws_smithy_http_client::{
    Connector,
    proxy::ProxyConfig,
    tls::{self, TlsContext, TrustStore, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::{
    http::{HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector},
    orchestrator::HttpRequest,
    result::ConnectorError,
    runtime_components::RuntimeComponents,
};
use rustls::pki_types::{CertificateDer, pem::PemObject};

/// A pool of connections. It holds no credentials, so it may outlive an evaluation.
#[derive(Clone, Default)]
pub struct Connections(Arc<Pool>);

#[derive(Default)]
struct Pool {
    environment: HashMap<String, String>,
    connectors: Mutex<HashMap<(bool, Timeouts), SharedHttpConnector>>,
}

/// To connect, and to read. The instance metadata client sets short ones.
pub(super) type Timeouts = (Option<Duration>, Option<Duration>);

impl std::fmt::Debug for Connections {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Connections")
    }
}

impl Connections {
    /// `environment` has the proxy and certificate variables.
    pub fn new(environment: HashMap<String, String>) -> Self {
        Self(Arc::new(Pool { environment, connectors: Mutex::default() }))
    }

    pub(super) fn send(&self, request: HttpRequest, timeouts: Timeouts) -> HttpConnectorFuture {
        let key = (request.uri().starts_with("https:"), timeouts);
        let mut connectors = self.0.connectors.lock().unwrap_or_else(PoisonError::into_inner);
        let connector = match connectors.get(&key).cloned().map_or_else(|| self.0.connector(key.0, timeouts), Ok) {
            Ok(connector) => connectors.entry(key).or_insert(connector),
            Err(problem) => return HttpConnectorFuture::ready(Err(ConnectorError::user(problem.into()))),
        };
        connector.call(request)
    }
}

impl Pool {
    /// Lower case wins, as in curl.
    fn variable(&self, name: &str) -> Option<&str> {
        let set = |name: &str| self.environment.get(name).filter(|value| !value.is_empty());
        set(&name.to_lowercase()).or_else(|| set(name)).map(String::as_str)
    }

    fn connector(&self, is_tls: bool, (connect, read): Timeouts) -> Result<SharedHttpConnector, String> {
        let mut timeouts = HttpConnectorSettings::builder();
        timeouts.set_connect_timeout(connect).set_read_timeout(read);
        let builder = Connector::builder().connector_settings(timeouts.build()).proxy_config(self.proxy(is_tls)?);
        if !is_tls {
            return Ok(SharedHttpConnector::new(builder.build_http()));
        }
        let context =
            TlsContext::builder().with_trust_store(self.trust_store()?).build().map_err(|it| it.to_string())?;
        Ok(SharedHttpConnector::new(
            builder.tls_provider(tls::Provider::Rustls(CryptoMode::AwsLc)).tls_context(context).build(),
        ))
    }

    fn proxy(&self, is_tls: bool) -> Result<ProxyConfig, String> {
        let name = if is_tls { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let Some(url) = self.variable(name).or_else(|| self.variable("ALL_PROXY")) else {
            return Ok(ProxyConfig::disabled());
        };
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        // The URL may hold a password, so the error does not quote it.
        let proxy = ProxyConfig::all(url).map_err(|_| format!("{name} is not a valid proxy URL"))?;
        Ok(match self.variable("NO_PROXY") {
            Some("*") => ProxyConfig::disabled(),
            Some(exceptions) => proxy.no_proxy(exceptions),
            None => proxy,
        })
    }

    /// The platform's certificates, and more. Like Node, it passes over a bad `NODE_EXTRA_CA_CERTS`.
    fn trust_store(&self) -> Result<TrustStore, String> {
        let mut store = TrustStore::default();
        if let Some(path) = self.variable("AWS_CA_BUNDLE") {
            store.add_pem_certificate(
                certificates(path).ok_or(format!("AWS_CA_BUNDLE names {path}, which holds no valid certificates"))?,
            );
        }
        if let Some(pem) = self.variable("NODE_EXTRA_CA_CERTS").and_then(certificates) {
            store.add_pem_certificate(pem);
        }
        Ok(store)
    }
}

/// The file, if all of it is valid: the SDK panics on a bad certificate.
fn certificates(path: &str) -> Option<Vec<u8>> {
    let (pem, mut roots) = (std::fs::read(path).ok()?, rustls::RootCertStore::empty());
    CertificateDer::pem_slice_iter(&pem).try_for_each(|certificate| roots.add(certificate.ok()?).ok())?;
    (!roots.is_empty()).then_some(pem)
}

impl HttpClient for Connections {
    fn http_connector(&self, settings: &HttpConnectorSettings, _: &RuntimeComponents) -> SharedHttpConnector {
        SharedHttpConnector::new(Timed(self.clone(), (settings.connect_timeout(), settings.read_timeout())))
    }
}

#[derive(Debug)]
struct Timed(Connections, Timeouts);

impl HttpConnector for Timed {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        self.0.send(request, self.1)
    }
}
