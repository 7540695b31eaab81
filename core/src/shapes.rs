//! Trees, graphs, permutations and partitions: drawing them, and checking them. Nodes count from 1.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;

use crate::{Draw, Fault, Integer, ensure};

/// Its two ends.
pub type Edge = (usize, usize);

/// How each node of a tree chooses its parent among the nodes before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Any of them.
    Bushy,
    /// One of the last three.
    Deep,
    /// The last.
    Path,
    /// The first.
    Star,
    /// The first that has fewer than two children.
    Binary,
    /// A path of half the nodes, on which the rest hang.
    Caterpillar,
}

/// Draws of 0 give the simplest of each.
impl Draw<'_> {
    /// The edges of a tree of any [`Shape`].
    pub fn tree(&mut self, n: usize) -> Vec<Edge> {
        use Shape::*;
        let shape = self.pick(&[Bushy, Bushy, Bushy, Deep, Deep, Path, Star, Binary, Caterpillar]);
        self.tree_of(shape, n)
    }

    /// The edges of a tree, whose nodes are numbered at random.
    pub fn tree_of(&mut self, shape: Shape, n: usize) -> Vec<Edge> {
        let parent = |node: usize| match shape {
            Shape::Bushy => self.index(node),
            Shape::Deep => node - 1 - self.index(node.min(3)),
            Shape::Star => 0,
            Shape::Binary => (node - 1) / 2,
            Shape::Caterpillar if node > n / 2 => self.index(n / 2 + 1),
            Shape::Path | Shape::Caterpillar => node - 1,
        };
        let (parents, names) = (Vec::from_iter((1..n).map(parent)), self.permutation(1..=n));
        parents.iter().zip(1..).map(|(&parent, node)| (names[parent], names[node])).collect()
    }

    /// The `m` edges of a connected graph with no loop and no double edge. It needs `n - 1 <= m <= n (n - 1) / 2`.
    pub fn connected_graph(&mut self, n: usize, m: usize) -> Vec<Edge> {
        let (mut edges, pairs) = (self.tree(n), n * n.saturating_sub(1) / 2);
        assert!((edges.len()..=pairs).contains(&m), "no such graph has {n} nodes and {m} edges");
        let number = |&(a, b): &Edge| (a.max(b) - 1) * (a.max(b) - 2) / 2 + a.min(b) - 1;
        let mut taken: Vec<_> = edges.iter().map(number).collect();
        taken.sort_unstable();
        // How many free pairs come before each that is taken.
        let free_before: Vec<_> = taken.iter().enumerate().map(|(nth, pair)| pair - nth).collect();
        for free in self.distinct(m - taken.len(), 1..=pairs - taken.len()) {
            let pair = free - 1 + free_before.partition_point(|&before| before < free);
            let high = (8 * pair + 1).isqrt().div_ceil(2);
            edges.push((pair - high * (high - 1) / 2 + 1, high + 1));
        }
        self.shuffle(&mut edges);
        edges
    }

    /// Different values of a range, in a uniformly random order. The range may be huge.
    pub fn distinct<T: Integer>(&mut self, count: usize, range: RangeInclusive<T>) -> Vec<T> {
        let (low, mut moved) = (range.start().widen(), HashMap::new());
        assert!(
            count as i128 <= range.end().widen() - low + 1 || count == 0,
            "the range has fewer than {count} values"
        );
        let mut take = |first: i128| {
            let chosen = self.range(T::narrow(first)?..=*range.end()).widen();
            let displaced = moved.get(&first).copied().unwrap_or(first);
            T::narrow(moved.insert(chosen, displaced).unwrap_or(chosen))
        };
        (low..).take(count).map(|first| take(first).expect("it is in the range")).collect()
    }

    /// `parts` positive numbers that add up to `total`, each such list as likely as any other.
    pub fn partition(&mut self, total: usize, parts: usize) -> Vec<usize> {
        assert!((1..=total).contains(&parts), "{total} cannot be cut into {parts} parts");
        let mut cuts = self.distinct(parts - 1, 1..=total - 1);
        cuts.extend([0, total]);
        cuts.sort_unstable();
        cuts.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

/// The distance of each node from `start`, by the node's number; `None` if no path leads there.
pub fn distances(n: usize, edges: &[Edge], start: usize) -> Vec<Option<usize>> {
    let (mut neighbours, mut distances) = (vec![Vec::new(); n + 1], vec![None; n + 1]);
    for &(a, b) in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((node, distance)) = queue.pop_front() {
        if distances[node].is_none() {
            distances[node] = Some(distance);
            queue.extend(neighbours[node].iter().map(|&next| (next, distance + 1)));
        }
    }
    distances
}

/// Says why these edges are no tree on `n` nodes.
pub fn check_tree(n: usize, edges: &[Edge]) -> Result<(), Fault> {
    ensure!(edges.len() + 1 == n, "a tree of {n} nodes cannot have {} edges", edges.len());
    for node in edges.iter().flat_map(|&(a, b)| [a, b]) {
        ensure!((1..=n).contains(&node), "there is no node {node}");
    }
    match distances(n, edges, 1).iter().skip(1).position(Option::is_none) {
        Some(apart) => Err(Fault::new(format!("no path leads from node 1 to node {}", apart + 1))),
        None => Ok(()),
    }
}

/// Says why these are not the numbers from 1 to their count, in some order.
pub fn check_permutation<T: Integer>(values: &[T]) -> Result<(), Fault> {
    let (n, mut seen) = (values.len(), vec![false; values.len()]);
    for value in values.iter().map(|value| value.widen()) {
        ensure!((1..=n as i128).contains(&value), "{value} is not from 1 to {n}");
        ensure!(!std::mem::replace(&mut seen[value as usize - 1], true), "{value} is there twice");
    }
    Ok(())
}
