//! Booleans, numbers, dates and addresses, as ranges of points.

use std::net::IpAddr;

use ipnet::IpNet;

/// The digits of a number that are kept after its point.
const DECIMALS: usize = 9;

/// A line of points. Points of two lines are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Line {
    Boolean,
    Number,
    Date,
    Ipv4,
    Ipv6,
}

impl Line {
    pub(super) fn whole(self) -> Range {
        let last = match self {
            Self::Boolean => 1,
            Self::Ipv4 => u32::MAX.into(),
            Self::Number | Self::Date | Self::Ipv6 => u128::MAX,
        };
        Range { line: self, first: 0, last }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Range {
    pub(super) line: Line,
    pub(super) first: u128,
    pub(super) last: u128,
}

impl Range {
    pub(super) fn holds(&self, line: Line, point: u128) -> bool {
        self.line == line && (self.first..=self.last).contains(&point)
    }

    pub(super) fn of_boolean(text: &str) -> Option<Self> {
        let point = text.to_ascii_lowercase().parse::<bool>().ok()?.into();
        Some(Self { line: Line::Boolean, first: point, last: point })
    }

    /// From an address, or a block in CIDR notation.
    pub(super) fn of_addresses(text: &str) -> Option<Self> {
        Some(match text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))? {
            IpNet::V4(block) => {
                let [first, last] = [block.network(), block.broadcast()].map(|address| address.to_bits().into());
                Self { line: Line::Ipv4, first, last }
            }
            IpNet::V6(block) => {
                Self { line: Line::Ipv6, first: block.network().to_bits(), last: block.broadcast().to_bits() }
            }
        })
    }

    /// The numbers or dates that stand in a relation, such as `LessThan`, to the one in `text`.
    pub(super) fn of_relation(line: Line, relation: &str, text: &str) -> Option<Self> {
        let value = if line == Line::Date { seconds(text)? } else { number(text)? };
        // Doubling leaves a point between any two values, and the offset puts the negative ones first.
        let point = (1_u128 << 127).checked_add_signed(value.checked_mul(2)?)?;
        let (first, last) = match relation {
            "Equals" => (point, point),
            "LessThan" => (0, point.checked_sub(1)?),
            "LessThanEquals" => (0, point),
            "GreaterThan" => (point.checked_add(1)?, u128::MAX),
            "GreaterThanEquals" => (point, u128::MAX),
            _ => return None,
        };
        Some(Self { line, first, last })
    }
}

fn number(text: &str) -> Option<i128> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_plain = fraction.len() <= DECIMALS && text.ends_with(|last: char| last.is_ascii_digit());
    format!("{whole}{fraction:0<DECIMALS$}").parse().ok().filter(|_| is_plain)
}

/// The seconds since 1970, from that number, `2030-01-31` or `2030-01-31T12:00:00Z`.
fn seconds(text: &str) -> Option<i128> {
    let fields = |text: &str, separator: char| -> Option<[i128; 3]> {
        let fields: Option<Vec<i128>> =
            text.split(separator).map(|field| field.parse::<u16>().ok().map(i128::from)).collect();
        fields?.try_into().ok()
    };
    if !text.contains('-') {
        // Four digits alone are a year.
        return text.parse().ok().filter(|_| text.len() > 4);
    }
    let (date, time) = text.split_once('T').unwrap_or((text, "0:0:0Z"));
    let ([year, month, day], [hour, minute, second]) = (fields(date, '-')?, fields(time.strip_suffix('Z')?, ':')?);
    // A year that starts in March has its leap day last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    Some(((days * 24 + hour) * 60 + minute) * 60 + second)
}
