//! Signs and sends the calls to services whose SDK crates are not built.

use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};
use aws_smithy_async::time::TimeSource;
use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::orchestrator::{HttpRequest, HttpResponse},
};
use aws_smithy_types::body::SdkBody;
use aws_types::service_config::ServiceConfigKey;

use super::{Client, failure::Fault};
use crate::{
    error::Failure,
    place::{self, EndpointVariant},
};

pub(super) struct Service {
    /// As in `AWS_ENDPOINT_URL_<id>`.
    pub(super) id: &'static str,
    /// As in its hosts and its signatures.
    pub(super) name: &'static str,
}

impl Client {
    /// Gives the reply and its body, whatever its status.
    pub(super) async fn post(
        &self,
        service: &Service,
        headers: &[(&str, &str)],
        body: &str,
        credentials: &Credentials,
    ) -> Result<(HttpResponse, Vec<u8>), Fault> {
        let request = self.signed_request(service, headers, body, credentials);
        let request = request.map_err(|error| Failure::new(Failure::BAD_REQUEST, error.to_string()))?;
        self.connections.exchange(request).await
    }

    fn signed_request(
        &self,
        service: &Service,
        headers: &[(&str, &str)],
        body: &str,
        credentials: &Credentials,
    ) -> Result<HttpRequest, BoxError> {
        let url = format!("{}/", self.endpoint(service).trim_end_matches('/'));
        let mut request = HttpRequest::new(SdkBody::from(body));
        request.set_method("POST")?;
        request.set_uri(url.as_str()).map_err(|_| format!("the endpoint of {} is not a valid URL", service.id))?;

        let identity = credentials.clone().into();
        let signing = v4::SigningParams::builder()
            .identity(&identity)
            .region(self.region())
            .name(service.name)
            .time(self.identity.clock.now())
            .settings(SigningSettings::default())
            .build()?;
        let signable =
            SignableRequest::new("POST", &url, headers.iter().copied(), SignableBody::Bytes(body.as_bytes()))?;
        let (signature, _) = sign(signable, &signing.into())?.into_parts();
        for (name, value) in signature.headers().chain(headers.iter().copied()) {
            request.headers_mut().try_insert(name.to_owned(), value.to_owned())?;
        }
        Ok(request)
    }

    fn endpoint(&self, service: &Service) -> String {
        if let Some(url) = self.configured_endpoint(service) {
            return url;
        }
        let variant = EndpointVariant {
            fips: self.config.use_fips() == Some(true),
            dual_stack: self.config.use_dual_stack() == Some(true),
        };
        let host = match service.name {
            "secretsmanager" => place::secrets_manager_host(self.region(), variant),
            name => place::service_host(name, self.region(), variant),
        };
        format!("https://{host}")
    }

    /// The endpoint that the caller has set for this service, or for all services.
    fn configured_endpoint(&self, service: &Service) -> Option<String> {
        let key = ServiceConfigKey::builder().service_id(service.id).env("AWS_ENDPOINT_URL").profile("endpoint_url");
        self.config.service_config()?.load_config(key.build().ok()?)
    }
}
