//! What one set of network rules lets through that another does not.

use std::net::{Ipv4Addr, Ipv6Addr};

use foldhash::HashSet;
use indexmap::IndexMap;
use ipnet::{Ipv4Subnets, Ipv6Subnets};

use super::{
    Meaning, Symbols,
    ranges::{Line, Range},
    truth::{OutOfSteps, Steps},
};
use crate::template::Text;

const PROTOCOLS: [(&str, u128); 4] = [("icmp", 1), ("tcp", 6), ("udp", 17), ("icmpv6", 58)];
const EVERY_PROTOCOL: Span = (0, 255);
const EVERY_PORT: Span = (0, 65_535);
const PRIVATE_BLOCKS: [&str; 6] =
    ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7", "fe80::/10"];
/// What is left of a block of addresses is listed if it takes no more blocks than this.
const MOST_BLOCKS: usize = 4;

/// The first and the last of a run of numbers.
type Span = (u128, u128);
/// Protocols, ports and addresses. For ICMP, a port is the type times 256, plus the code.
type Traffic = [Span; 3];

/// The other end of a rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    /// A block in CIDR notation.
    Addresses(Text),
    /// A group, or a prefix list.
    Named(Text),
}

impl Peer {
    pub fn text(&self) -> &Text {
        let (Self::Addresses(text) | Self::Named(text)) = self;
        text
    }

    fn range(&self) -> Option<Range> {
        if let Self::Addresses(block) = self { Range::of_addresses(block) } else { None }
    }

    /// Whether it is a block so large that it stands for the whole internet, as `0.0.0.0/0` and its halves do.
    pub fn is_everywhere(&self) -> bool {
        self.range().is_some_and(|range| range.last - range.first >= range.line.whole().last >> 3)
    }

    pub fn is_private(&self) -> bool {
        let blocks = PRIVATE_BLOCKS.into_iter().filter_map(Range::of_addresses);
        let is_within =
            |range: Range| blocks.clone().any(|it| it.holds(range.line, range.first) && range.last <= it.last);
        self.range().is_some_and(is_within)
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub peer: Peer,
    /// Whether the rule may not be there at all.
    pub is_in_doubt: bool,
    /// The caller's number for the rule.
    pub source: usize,
    /// The peer, with what is known written out.
    spelt_peer: Peer,
    /// Such as `tcp 443`.
    service: String,
    /// `None` if the protocol or the ports cannot be read.
    ports: Option<[Span; 2]>,
    addresses: Option<Range>,
    /// Whether the peer may be the same as one that is written otherwise.
    has_open_peer: bool,
}

/// The part of a rule that the other side lacks.
#[derive(Debug)]
pub struct Opening<'a> {
    pub rule: &'a Rule,
    pub is_certain: bool,
    pub services: Vec<String>,
    pub peers: Vec<Text>,
}

impl Rule {
    /// A port that is left out is empty.
    pub fn new(protocol: &str, [from, to]: [&str; 2], peer: Peer, source: usize, symbols: &Symbols) -> Self {
        let [protocol, from, to] = [protocol, from, to].map(|text| symbols.spelt_out(text));
        let ports = read_ports(&protocol.to_ascii_lowercase(), &from, &to);
        let spelt: Text = symbols.spelt_out(peer.text()).into();
        let is_open =
            |letter| symbols.meaning(letter).is_some_and(|it| matches!(it, Meaning::Anything | Meaning::Unread));
        let is_unknown = spelt.chars().any(is_open);
        let spelt_peer = if matches!(peer, Peer::Named(_)) { Peer::Named(spelt) } else { Peer::Addresses(spelt) };
        let addresses = spelt_peer.range();
        let has_open_peer = is_unknown || (matches!(peer, Peer::Addresses(_)) && addresses.is_none());
        let as_written = || if from == to { format!("{protocol} {from}") } else { format!("{protocol} {from}-{to}") };
        let service = ports.map_or_else(as_written, service_name);
        Self { peer, is_in_doubt: false, source, spelt_peer, service, ports, addresses, has_open_peer }
    }

    /// The most that the rule may let through.
    fn traffic(&self) -> Traffic {
        let [protocols, ports] = self.ports.unwrap_or([EVERY_PROTOCOL, EVERY_PORT]);
        [protocols, ports, self.addresses.map_or((0, u128::MAX), |range| (range.first, range.last))]
    }

    fn shares_peers_with(&self, other: &Self) -> bool {
        match (self.addresses, other.addresses) {
            (Some(own), Some(other)) => own.line == other.line,
            _ => self.spelt_peer == other.spelt_peer,
        }
    }
}

fn read_ports(protocol: &str, from: &str, to: &str) -> Option<[Span; 2]> {
    if protocol == "-1" {
        return Some([EVERY_PROTOCOL, EVERY_PORT]);
    }
    let named = PROTOCOLS.iter().find(|(name, _)| *name == protocol).map(|(_, number)| *number);
    let number = named.or_else(|| protocol.parse::<u8>().ok().map(u128::from))?;
    let is_any = |text: &str| text.is_empty() || text == "-1";
    let byte = |text: &str| text.parse::<u8>().ok().map(u128::from);
    let port = |text: &str| text.parse::<u16>().ok().map(u128::from);
    let ports = match number {
        6 | 17 => Some((port(from)?, port(to)?)).filter(|(first, last)| first <= last)?,
        1 | 58 if is_any(from) => EVERY_PORT,
        1 | 58 if is_any(to) => (byte(from)? * 256, byte(from)? * 256 + 255),
        1 | 58 => (byte(from)? * 256 + byte(to)?, byte(from)? * 256 + byte(to)?),
        _ => EVERY_PORT,
    };
    Some([(number, number), ports])
}

fn service_name([protocols, (first, last)]: [Span; 2]) -> String {
    let name = PROTOCOLS.iter().find(|(_, number)| *number == protocols.0).map(|(name, _)| *name);
    match name {
        _ if protocols == EVERY_PROTOCOL => "all traffic".to_owned(),
        None => format!("protocol {}", protocols.0),
        Some(name @ ("tcp" | "udp")) if first == last => format!("{name} {first}"),
        Some(name @ ("tcp" | "udp")) => format!("{name} {first}-{last}"),
        Some(name) if first == last => format!("{name} type {} code {}", first / 256, first % 256),
        Some(name) if first / 256 == last / 256 => format!("{name} type {}", first / 256),
        Some(name) => name.to_owned(),
    }
}

/// What the new rules let through that the old ones did not. Swap the sides to find what is closed.
pub fn newly_open<'a>(before: &[Rule], after: &'a [Rule]) -> Vec<Opening<'a>> {
    let sure_rules = before.iter().filter(|rule| !rule.is_in_doubt);
    let unchanged: HashSet<(&String, &Peer)> = sure_rules.map(|rule| (&rule.service, &rule.spelt_peer)).collect();
    let mut steps = Steps::default();
    let mut found = Vec::new();
    for rule in after.iter().filter(|rule| !unchanged.contains(&(&rule.service, &rule.spelt_peer))) {
        let is_readable = |old: &Rule| old.ports.is_some() && !old.is_in_doubt;
        let covers = before.iter().filter(|old| is_readable(old) && old.shares_peers_with(rule));
        let may_cover =
            before.iter().filter(|old| old.shares_peers_with(rule) || old.has_open_peer || rule.has_open_peer);
        let most = |old: &Rule| {
            let [protocols, ports, addresses] = old.traffic();
            [protocols, ports, if old.shares_peers_with(rule) { addresses } else { (0, u128::MAX) }]
        };
        let left = steps.take(before.len()).and_then(|()| remainder(rule, covers.map(Rule::traffic), &mut steps));
        let is_certain = rule.ports.is_some()
            && !rule.is_in_doubt
            && left.is_ok()
            && remainder(rule, may_cover.map(most), &mut steps).is_ok_and(|left| !left.is_empty());
        found.extend(openings(rule, &left.unwrap_or_else(|OutOfSteps| vec![rule.traffic()]), is_certain));
    }
    found
}

/// The pieces of a rule's traffic that are in none of `covers`.
fn remainder(
    rule: &Rule,
    covers: impl Iterator<Item = Traffic>,
    steps: &mut Steps,
) -> Result<Vec<Traffic>, OutOfSteps> {
    let mut pieces = vec![rule.traffic()];
    for cover in covers {
        steps.take(pieces.len())?;
        pieces = pieces.into_iter().flat_map(|piece| without(piece, cover)).collect();
    }
    Ok(pieces)
}

/// Cuts off what lies outside `cover` along each axis in turn.
fn without(mut piece: Traffic, cover: Traffic) -> Vec<Traffic> {
    if piece.iter().zip(cover).any(|(own, other)| own.1 < other.0 || other.1 < own.0) {
        return vec![piece];
    }
    let with_span = |mut piece: Traffic, axis: usize, span: Span| {
        piece.iter_mut().skip(axis).take(1).for_each(|slot| *slot = span);
        piece
    };
    let mut outside = Vec::new();
    for (axis, (own, other)) in piece.into_iter().zip(cover).enumerate() {
        if own.0 < other.0 {
            outside.push(with_span(piece, axis, (own.0, other.0 - 1)));
        }
        if other.1 < own.1 {
            outside.push(with_span(piece, axis, (other.1 + 1, own.1)));
        }
        piece = with_span(piece, axis, (own.0.max(other.0), own.1.min(other.1)));
    }
    outside
}

/// Lists the ports of TCP and UDP that are left. Of any other protocol, "all but these" would tell less than the rule.
fn openings<'a>(rule: &'a Rule, pieces: &[Traffic], is_certain: bool) -> Vec<Opening<'a>> {
    let has_ports = matches!(rule.ports, Some([(6, 6) | (17, 17), _]));
    let mut services_by_peers: IndexMap<Vec<Text>, Vec<String>> = IndexMap::new();
    for [protocols, ports, addresses] in pieces {
        let peers = blocks_in(rule, *addresses).unwrap_or_else(|| vec![rule.peer.text().clone()]);
        let service = if has_ports { service_name([*protocols, *ports]) } else { rule.service.clone() };
        let services = services_by_peers.entry(peers).or_default();
        if !services.contains(&service) {
            services.push(service);
        }
    }
    // A service that is listed for the whole peer need not be listed for a part of it too.
    let whole = [rule.peer.text().clone()];
    let of_whole = services_by_peers.get(whole.as_slice()).cloned().unwrap_or_default();
    services_by_peers.retain(|peers, services| {
        services.retain(|service| *peers == whole || !of_whole.contains(service));
        !services.is_empty()
    });
    services_by_peers.into_iter().map(|(peers, services)| Opening { rule, is_certain, services, peers }).collect()
}

fn blocks_in(rule: &Rule, (first, last): Span) -> Option<Vec<Text>> {
    // What is left of the whole internet is still best called that.
    let line = rule.addresses.filter(|_| !rule.spelt_peer.is_everywhere())?.line;
    let blocks: Vec<Text> = if line == Line::Ipv4 {
        let [first, last] = [first, last].map(|point| u32::try_from(point).ok().map(Ipv4Addr::from_bits));
        Ipv4Subnets::new(first?, last?, 0).map(|block| block.to_string().into()).collect()
    } else {
        let blocks = Ipv6Subnets::new(Ipv6Addr::from_bits(first), Ipv6Addr::from_bits(last), 0);
        blocks.map(|block| block.to_string().into()).collect()
    };
    (blocks.len() <= MOST_BLOCKS).then_some(blocks)
}
