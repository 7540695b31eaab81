//! Drawn shapes and their checks, against naive models.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use querent_core::prelude::*;
use querent_core::testing::generate;

struct Nothing;

impl Problem for Nothing {
    type Secret = u8;
    type Public = ();
    type Query = u8;
    type Reply = u8;
    type Answer = u8;

    fn open(_: &u8) -> Result<(), Fault> {
        Ok(())
    }
}

fn with_draws(work: impl Fn(&mut Draw) + 'static) {
    let work = Rc::new(work);
    generate(
        &Plugin::<Nothing>::new().generator("it", move |draw| {
            work(draw);
            Ok(0)
        }),
        "it",
        &[],
        1,
    );
}

fn is_connected(n: usize, edges: &[Edge]) -> bool {
    let mut reached = BTreeSet::from([1]);
    for &(a, b) in edges.iter().cycle().take(n * edges.len()) {
        if reached.contains(&a) || reached.contains(&b) {
            reached.extend([a, b]);
        }
    }
    reached.into_iter().eq(1..=n)
}

#[test]
fn graphs_of_every_size_are_simple_and_connected() {
    with_draws(|draw| {
        for n in (1..=9).cycle().take(200) {
            for m in n - 1..=n * (n - 1) / 2 {
                let edges = draw.connected_graph(n, m);
                let pairs: BTreeSet<_> = edges
                    .iter()
                    .filter(|(a, b)| a != b)
                    .map(|&(a, b)| (a.min(b), a.max(b)))
                    .collect();
                assert!(
                    edges.len() == m && pairs.len() == m && is_connected(n, &edges),
                    "{edges:?}"
                );
            }
        }
    });
}

#[test]
fn the_checks_agree_with_naive_ones_on_every_small_case() {
    for code in 0..6_usize.pow(6) {
        let digits: Vec<_> = (0..6).map(|place| code / 6_usize.pow(place) % 6).collect();
        let edges: Vec<_> = digits.chunks(2).map(|pair| (pair[0], pair[1])).collect();
        assert_eq!(check_tree(4, &edges).is_ok(), is_connected(4, &edges), "{edges:?}");
        assert_eq!(
            check_permutation(&digits[..4]).is_ok(),
            (1..=4).all(|value| digits[..4].contains(&value))
        );
    }
}

#[test]
fn distinct_values_and_partitions_are_uniform() {
    with_draws(|draw| {
        let (mut picks, mut cuts) = (BTreeMap::<_, u32>::new(), BTreeMap::<_, u32>::new());
        for _ in 0..6000 {
            *picks.entry(draw.distinct(2, 253..=255_u8)).or_default() += 1;
            *cuts.entry(draw.partition(5, 3)).or_default() += 1;
        }
        assert!(
            picks.keys().all(|pick| pick[0] != pick[1])
                && cuts.keys().all(|cut| cut.iter().sum::<usize>() == 5 && !cut.contains(&0))
        );
        let counts: Vec<_> = picks.into_values().chain(cuts.into_values()).collect();
        assert!(
            counts.len() == 12 && counts.iter().all(|count| (880..1120).contains(count)),
            "{counts:?}"
        );
        assert_eq!(draw.distinct(3, i64::MIN..=i64::MAX).len(), 3);
        let noise: Vec<_> = (0..10_000).map(|_| draw.normal()).collect();
        let moment = |power| noise.iter().map(|value| value.powi(power)).sum::<f64>() / 1e4;
        assert!(moment(1).abs() < 0.04 && (moment(2) - 1.0).abs() < 0.05);
    });
}
