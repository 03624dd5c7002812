//! Network rules, against a list of every packet in a small network.

use std::collections::BTreeSet;

use cfn_evaluate::internals::policy::{Peer, Rule, Symbols, newly_open};
use proptest::{prelude::*, sample::select};

/// A protocol, the first and the last port, and a block within `10.0.0.0/29` as its last byte and its length.
type Written = (&'static str, u8, u8, (u8, u8));

fn rules() -> impl Strategy<Value = Vec<Written>> {
    let block = select(&[(0, 29), (0, 30), (4, 30), (4, 31), (6, 31), (3, 32)][..]);
    let rule = (select(&["tcp", "6", "udp", "50", "-1"][..]), 1..4_u8, 0..3_u8, block);
    prop::collection::vec(rule.prop_map(|(protocol, first, more, block)| (protocol, first, first + more, block)), 0..5)
}

fn packets(rules: &[Written]) -> BTreeSet<(u8, u8, u8)> {
    let mut packets = BTreeSet::new();
    for &(protocol, first, last, (address, length)) in rules {
        let (protocols, ports) = match protocol {
            "tcp" | "6" => (vec![6], first..=last),
            "udp" => (vec![17], first..=last),
            "50" => (vec![50], 0..=9),
            _ => (vec![6, 17, 50, 51], 0..=9),
        };
        for (protocol, port) in
            protocols.into_iter().flat_map(|protocol| ports.clone().map(move |port| (protocol, port)))
        {
            packets.extend((address..address + (1 << (32 - length))).map(|address| (protocol, port, address)));
        }
    }
    packets
}

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn an_opening_is_found_exactly_if_some_packet_shows_it(before in rules(), after in rules()) {
        let read = |(protocol, first, last, (address, length)): &Written| {
            let peer = Peer::Addresses(format!("10.0.0.{address}/{length}").into());
            Rule::new(protocol, [&first.to_string(), &last.to_string()], peer, 0, &Symbols::default())
        };
        let [old, new] = [&before, &after].map(|rules| rules.iter().map(read).collect::<Vec<_>>());
        let openings = newly_open(&old, &new);
        prop_assert!(openings.iter().all(|opening| opening.is_certain));
        prop_assert_eq!(openings.is_empty(), packets(&after).is_subset(&packets(&before)));
    }
}
