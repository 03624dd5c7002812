//! The two EC2 calls behind `Fn::GetAZs`, signed by hand: `aws-sdk-ec2` is too big to build for them.

use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};
use aws_smithy_runtime_api::{box_error::BoxError, client::orchestrator::HttpRequest};
use aws_smithy_types::{body::SdkBody, byte_stream::ByteStream};
use aws_smithy_xml::decode::{Document, ScopedDecoder, try_data};
use aws_types::service_config::ServiceConfigKey;
use foldhash::HashMap;

use super::{Client, failure::Fault, xml};
use crate::{
    error::Failure,
    place,
    source::{Reply, Subnet, Zone},
    template::Text,
};

const CONTENT_TYPE: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// The text of an element's children, by name.
type Fields = HashMap<String, Text>;

impl Client {
    pub(super) async fn availability_zones(&self, credentials: &Credentials) -> Result<Reply, Fault> {
        let body = self.query_ec2(&[("Action", "DescribeAvailabilityZones")], credentials).await?;
        let zones = items(&body, "availabilityZoneInfo")?.into_iter().map(|mut zone| {
            Some(Zone {
                zone_name: zone.remove("zoneName")?,
                zone_type: zone.remove("zoneType"),
                state: zone.remove("zoneState"),
            })
        });
        let availability_zones = zones.collect::<Option<_>>().ok_or_else(|| Fault::malformed("a zone has no name"))?;
        Ok(Reply { availability_zones, ..Reply::default() })
    }

    pub(super) async fn default_subnets(&self, token: Option<&str>, credentials: &Credentials) -> Result<Reply, Fault> {
        let mut form =
            vec![("Action", "DescribeSubnets"), ("Filter.1.Name", "default-for-az"), ("Filter.1.Value.1", "true")];
        form.extend(token.map(|token| ("NextToken", token)));
        let body = self.query_ec2(&form, credentials).await?;
        let subnets = items(&body, "subnetSet")?
            .into_iter()
            .map(|mut it| Some(Subnet { availability_zone: it.remove("availabilityZone")? }));
        let subnets = subnets.collect::<Option<_>>().ok_or_else(|| Fault::malformed("a subnet has no zone"))?;
        let next_token = inside(&body, &[], fields).and_then(|mut root| root.remove("nextToken"));
        Ok(Reply { subnets, next_token, ..Reply::default() })
    }

    /// The body of a successful reply.
    async fn query_ec2(&self, form: &[(&str, &str)], credentials: &Credentials) -> Result<String, Fault> {
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(form)
            .append_pair("Version", "2016-11-15")
            .finish();
        let request =
            self.signed(form, credentials).map_err(|error| Failure::new("RequestError", error.to_string()))?;
        let timeouts =
            self.config.timeout_config().map_or((None, None), |it| (it.connect_timeout(), it.read_timeout()));
        let response = self.connections.send(request, timeouts).await.map_err(|error| Fault::of_connection(&error))?;
        let status = response.status();
        let body = ByteStream::new(response.into_body())
            .collect()
            .await
            .map_err(|_| Fault::malformed("the reply is cut short"))?;
        let body = String::from_utf8(body.to_vec()).ok().filter(|body| xml::is_whole(body.as_bytes()));
        match body {
            Some(body) if status.is_success() => Ok(body),
            _ => {
                let error = body.and_then(|body| inside(&body, &["Errors", "Error"], fields)).unwrap_or_default();
                let field = |name| error.get(name).map(Text::as_str);
                Err(Fault::of_reply(status.as_u16(), field("Code"), field("Message")))
            }
        }
    }

    fn signed(&self, form: String, credentials: &Credentials) -> Result<HttpRequest, BoxError> {
        let (url, identity) = (format!("{}/", self.ec2_endpoint().trim_end_matches('/')), credentials.clone().into());
        let mut request = HttpRequest::new(SdkBody::from(form.as_str()));
        request.set_method("POST")?;
        request.set_uri(url.as_str()).map_err(|_| "the endpoint of EC2 is not a valid URL")?;

        let signing = v4::SigningParams::builder().identity(&identity).region(self.region()).name("ec2");
        let signing = signing.time(SystemTime::now()).settings(SigningSettings::default()).build()?;
        let signable =
            SignableRequest::new("POST", &url, [CONTENT_TYPE].into_iter(), SignableBody::Bytes(form.as_bytes()))?;
        let (signature, _) = sign(signable, &signing.into())?.into_parts();
        for (name, value) in signature.headers().chain([CONTENT_TYPE]) {
            request.headers_mut().try_insert(name.to_owned(), value.to_owned())?;
        }
        Ok(request)
    }

    fn ec2_endpoint(&self) -> String {
        let key = ServiceConfigKey::builder().service_id("EC2").env("AWS_ENDPOINT_URL").profile("endpoint_url").build();
        let configured = key.ok().and_then(|key| self.config.service_config()?.load_config(key));
        configured.or_else(|| self.config.endpoint_url().map(str::to_owned)).unwrap_or_else(|| {
            // GovCloud's ordinary endpoints are its FIPS ones.
            let is_fips = self.config.use_fips() == Some(true) && !self.region().starts_with("us-gov-");
            format!(
                "https://ec2{}.{}.{}",
                if is_fips { "-fips" } else { "" },
                self.region(),
                place::url_suffix_of(self.region())
            )
        })
    }
}

/// What `read` makes of the element at `path` below the root.
fn inside<T>(body: &str, path: &[&str], read: fn(&mut ScopedDecoder<'_, '_>) -> T) -> Option<T> {
    fn descend<T>(
        element: &mut ScopedDecoder<'_, '_>,
        path: &[&str],
        read: fn(&mut ScopedDecoder<'_, '_>) -> T,
    ) -> Option<T> {
        let Some((name, rest)) = path.split_first() else { return Some(read(element)) };
        while let Some(mut child) = element.next_tag() {
            if child.start_el().local() == *name {
                return descend(&mut child, rest, read);
            }
        }
        None
    }
    descend(&mut Document::new(body).root_element().ok()?, path, read)
}

fn fields(element: &mut ScopedDecoder<'_, '_>) -> Fields {
    let mut fields = Fields::default();
    while let Some(mut child) = element.next_tag() {
        let name = child.start_el().local().to_owned();
        if let Ok(text) = try_data(&mut child) {
            fields.insert(name, text.into());
        }
    }
    fields
}

fn items(body: &str, list: &str) -> Result<Vec<Fields>, Fault> {
    let items = inside(body, &[list], |list| {
        std::iter::from_fn(|| list.next_tag().map(|mut item| fields(&mut item))).collect()
    });
    items.ok_or_else(|| Fault::malformed(format!("the reply has no {list}")))
}
