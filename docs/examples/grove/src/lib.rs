//! Several hidden trees, and a cost that is not the number of queries.

use querent_core::prelude::*;

wire! {
    struct Tree { n: usize = 2..=200, edges: Edge [n - 1] = 1..=n }
    struct Ask(n: usize) { from: usize = 1..=n, k: usize = 1..=n, to: usize [k] = 1..=n }
    struct Edges(n: usize) { edges: Edge [n - 1] = 1..=n }
}

struct Grove;

impl Problem for Grove {
    type Secret = Tree;
    type Public = usize;
    type Query = Ask;
    type Reply = Vec<usize>;
    type Answer = Edges;

    const MULTI_TEST: bool = true;
    const MEASURES: &[Measure<Self>] =
        &[Measure { name: "nodes", cost: |ask| ask.k as u64, limit: |n| (n * n / 2 + n) as u64 }];

    fn open(tree: &Tree) -> Result<usize, Fault> {
        check_tree(tree.n, &tree.edges).map(|()| tree.n)
    }
}

impl Oracle<Grove> for Tree {
    fn reply(&mut self, ask: &Ask) -> Result<Turn<Vec<usize>>, Fault> {
        let all = distances(self.n, &self.edges, ask.from);
        Ok(Turn::Reply(ask.to.iter().filter_map(|&node| all[node]).collect()))
    }

    fn check(&mut self, Edges { edges }: &Edges) -> Result<Score, Fault> {
        let is_named = |&&(a, b): &&Edge| edges.contains(&(a, b)) || edges.contains(&(b, a));
        let found = self.edges.iter().filter(is_named).count();
        ensure!(found == self.n - 1, "it has only {found} of the tree's edges");
        Ok(1.0)
    }
}

fn pairs(&n: &usize, judge: &mut Judge<Grove>) -> Result<Edges, Stop> {
    let mut edges = Vec::new();
    for from in 2..=n {
        let replies = judge.ask(Ask { from, k: from - 1, to: (1..from).collect() })?;
        edges.extend((1..from).filter(|to| replies[to - 1] == 1).map(|to| (from, to)));
    }
    Ok(Edges { edges })
}

fn trees(draw: &mut Draw) -> Result<Vec<Tree>, Fault> {
    let (tests, most) = (draw.param("tests")?, draw.param("n")?);
    let sizes = Vec::from_iter((0..tests).map(|_: u32| draw.range(2..=most)));
    Ok(sizes.into_iter().map(|n| Tree { n, edges: draw.tree(n) }).collect())
}

export!(
    Plugin::new()
        .oracle("honest", |tree: Tree| tree)
        .strategy("pairs", pairs)
        .multi_generator("any", trees)
);
