//! A choice of kinds that fits every reply so far, and the ways in which it can still change.

use crate::kinds::{Census, Kind};
use crate::rules::{Person, Room};

/// Gives a person another kind.
pub type Change = (Person, Kind);

#[derive(Clone)]
pub struct Story {
    kinds: Vec<Kind>,
    told: Vec<Told>,
}

/// A room that has had its reply. Changes to the story move its census, but never that reply.
#[derive(Clone)]
struct Told {
    inside: Vec<bool>,
    census: Census,
}

impl Told {
    /// The census after changes to distinct people.
    fn census_after(&self, changes: &[Change], kinds: &[Kind]) -> Census {
        let mut census = self.census;
        for &(person, kind) in changes.iter().filter(|(person, _)| self.inside[*person]) {
            census[kinds[person]] -= 1;
            census[kind] += 1;
        }
        census
    }
}

impl Story {
    pub fn new(kinds: Vec<Kind>) -> Self {
        Self { kinds, told: Vec::new() }
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn people(&self, kind: Kind) -> impl Iterator<Item = Person> {
        (0..self.kinds.len()).filter(move |&person| self.kinds[person] == kind)
    }

    /// Replies to a room, and from then on keeps to that reply.
    pub fn tell(&mut self, room: &Room) -> usize {
        let mut inside = vec![false; self.kinds.len()];
        room.0.iter().for_each(|&person| inside[person] = true);
        let census = room.census(&self.kinds);
        self.told.push(Told { inside, census });
        census.reply()
    }

    /// Whether every reply would stay true.
    pub fn allows(&self, changes: &[Change]) -> bool {
        let holds =
            |told: &Told| told.census_after(changes, &self.kinds).reply() == told.census.reply();
        self.told.iter().all(holds)
    }

    /// Whether these kinds would have given the same replies.
    pub fn fits(&self, kinds: &[Kind]) -> bool {
        let changes: Vec<_> = kinds.iter().copied().enumerate().collect();
        kinds.len() == self.kinds.len() && self.allows(&changes)
    }

    /// Whether each of this T's rooms has two other Ts.
    pub fn can_spare(&self, thowwar: Person) -> bool {
        self.told.iter().all(|told| !told.inside[thowwar] || told.census[Kind::T] > 2)
    }

    /// Makes changes that the story [`allows`](Self::allows).
    pub fn change(&mut self, changes: &[Change]) {
        debug_assert!(self.allows(changes));
        for told in &mut self.told {
            told.census = told.census_after(changes, &self.kinds);
        }
        changes.iter().for_each(|&(person, kind)| self.kinds[person] = kind);
    }

    /// Changes that lead to another valid crowd with the same replies. A person may take any other
    /// kind, but the only one of a kind must swap with somebody.
    pub fn rival(&self) -> Option<Vec<Change>> {
        let kinds = &self.kinds;
        let census = Census::of(kinds.iter().copied());
        let changes_of = |(person, &own): (Person, &Kind)| -> Vec<Vec<Change>> {
            if census[own] > 1 {
                let others = Kind::ALL.into_iter().filter(|&kind| kind != own);
                others.map(|kind| vec![(person, kind)]).collect()
            } else {
                let others = (0..kinds.len()).filter(|&other| other != person);
                others.map(|other| vec![(person, kinds[other]), (other, own)]).collect()
            }
        };
        kinds.iter().enumerate().flat_map(changes_of).find(|changes| self.allows(changes))
    }
}
