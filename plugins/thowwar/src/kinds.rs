//! The three kinds of people, and how a room of them looks to the inspector.

use std::fmt;
use std::ops::{Index, IndexMut};

use querent_core::prelude::*;
use querent_core::text::quote;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A Thowwar, who is always counted.
    T,
    /// A Floul, who is never counted.
    F,
    /// A Mkaw3, who is counted when a Thowwar is in the room.
    M,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::T, Self::F, Self::M];

    fn letter(self) -> u8 {
        b"TFM"[self as usize]
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.letter()).fmt(formatter)
    }
}

/// Everyone's kind, written as one word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kinds(pub Vec<Kind>);

impl<Context> Wire<Context> for Kinds {
    fn read(input: &mut Reader, _: &Context) -> Result<Self, Fault> {
        let parse = |(letter, place): (&u8, usize)| {
            Kind::ALL.into_iter().find(|kind| kind.letter() == *letter).ok_or_else(|| {
                Fault::new(format!("letter {place} is {}, not T, F or M", quote([*letter])))
            })
        };
        let word = input.word("the string of types")?;
        word.iter().zip(1..).map(parse).collect::<Result<_, _>>().map(Self)
    }

    fn write(&self, output: &mut Writer) {
        output.token_from(self.0.iter().map(|kind| kind.letter()));
    }
}

/// How many people of each kind a group has.
#[derive(Debug, Clone, Copy, Default)]
pub struct Census([usize; 3]);

impl Census {
    pub fn of(kinds: impl IntoIterator<Item = Kind>) -> Self {
        let mut census = Self::default();
        kinds.into_iter().for_each(|kind| census[kind] += 1);
        census
    }

    /// The reply when this group is sent in.
    pub fn reply(self) -> usize {
        if self[Kind::T] == 0 { 0 } else { self[Kind::T] + self[Kind::M] }
    }

    /// A kind that the group lacks.
    pub fn missing(self) -> Option<Kind> {
        Kind::ALL.into_iter().find(|&kind| self[kind] == 0)
    }
}

impl Index<Kind> for Census {
    type Output = usize;

    fn index(&self, kind: Kind) -> &usize {
        &self.0[kind as usize]
    }
}

impl IndexMut<Kind> for Census {
    fn index_mut(&mut self, kind: Kind) -> &mut usize {
        &mut self.0[kind as usize]
    }
}
