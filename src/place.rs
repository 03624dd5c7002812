//! Where a stack lives: partition, region and account.

use serde::{Deserialize, Serialize};

use crate::template::Text;

/// Region prefix, partition and URL suffix, as in the SDKs' partition table.
const PARTITIONS: &[(&str, &str, &str)] = &[
    ("cn-", "aws-cn", "amazonaws.com.cn"),
    ("us-gov-", "aws-us-gov", "amazonaws.com"),
    ("us-iso-", "aws-iso", "c2s.ic.gov"),
    ("us-isob-", "aws-iso-b", "sc2s.sgov.gov"),
    ("eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"),
    ("us-isof-", "aws-iso-f", "csp.hci.ic.gov"),
    ("eusc-", "aws-eusc", "amazonaws.eu"),
];

fn partition_row(region: &str) -> (&'static str, &'static str) {
    let row = PARTITIONS.iter().find(|(prefix, ..)| region.starts_with(prefix));
    row.map_or(("aws", "amazonaws.com"), |&(_, partition, suffix)| (partition, suffix))
}

pub fn partition_of(region: &str) -> &'static str {
    partition_row(region).0
}

pub fn url_suffix_of(region: &str) -> &'static str {
    partition_row(region).1
}

/// One account in one region.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub partition: Text,
    pub region: Text,
    pub account: Text,
}

impl Place {
    /// The place of a regional ARN.
    pub fn of_arn(arn: &str) -> Option<Self> {
        let mut fields = arn.strip_prefix("arn:")?.split(':');
        let (partition, region, account) = (fields.next()?, fields.nth(1)?, fields.next()?);
        let whole = ![partition, region, account].contains(&"");
        whole.then(|| Self { partition: partition.into(), region: region.into(), account: account.into() })
    }

    /// `account/region`, which keeps shared look-ups apart.
    pub fn scope(&self) -> Text {
        smol_str::format_smolstr!("{}/{}", self.account, self.region)
    }
}

/// The name in a stack's ARN, or the name itself.
pub fn stack_name(name_or_arn: &str) -> &str {
    name_or_arn.strip_prefix("arn:").and_then(|arn| arn.split('/').nth(1)).unwrap_or(name_or_arn)
}
