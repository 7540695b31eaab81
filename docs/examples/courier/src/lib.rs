//! Run twice: write a number as a list, and read it back after the list is shuffled.

use querent_core::prelude::*;

const MOST: u32 = 1023;

wire! {
    struct Letter { count: usize = 0..=10, cards: u8 [count] = 0..=9 }
    struct Delivery { number: u32 = 0..=MOST, letter: Letter }
}

struct Send;

impl Problem for Send {
    type Secret = u32;
    type Public = u32;
    type Query = NoAnswer;
    type Reply = ();
    type Answer = Letter;

    const PASS: &str = "first";

    fn open(&number: &u32) -> Result<u32, Fault> {
        ensure!(number <= MOST, "the number must be at most {MOST}");
        Ok(number)
    }
}

struct Receive;

impl Problem for Receive {
    type Secret = Delivery;
    type Public = Letter;
    type Query = NoAnswer;
    type Reply = ();
    type Answer = u32;

    const PASS: &str = "second";

    fn open(delivery: &Delivery) -> Result<Letter, Fault> {
        Ok(delivery.letter.clone())
    }
}

struct Courier(Delivery, Chance);

impl Oracle<Send> for Courier {
    fn reply(&mut self, query: &NoAnswer) -> Result<Turn<()>, Fault> {
        match *query {}
    }

    fn check(&mut self, letter: &Letter) -> Result<Score, Fault> {
        self.0.letter = letter.clone();
        self.1.draw().shuffle(&mut self.0.letter.cards);
        Ok(1.0)
    }

    fn hand_over(&self, secret: &mut Writer) {
        secret.write(&self.0);
    }
}

impl Oracle<Receive> for Delivery {
    fn reply(&mut self, query: &NoAnswer) -> Result<Turn<()>, Fault> {
        match *query {}
    }

    fn check(&mut self, &number: &u32) -> Result<Score, Fault> {
        ensure!(number == self.number, "the number was {}", self.number);
        Ok(1.0)
    }
}

fn send(number: &u32, _: &mut Judge<Send>) -> Result<Letter, Stop> {
    let cards: Vec<_> = (0..10).filter(|bit| number >> bit & 1 == 1).collect();
    Ok(Letter { count: cards.len(), cards })
}

fn receive(letter: &Letter, _: &mut Judge<Receive>) -> Result<u32, Stop> {
    Ok(letter.cards.iter().map(|bit| 1 << bit).sum())
}

fn courier(number: u32, chance: Chance) -> Courier {
    Courier(Delivery { number, letter: Letter { count: 0, cards: Vec::new() } }, chance)
}

export!(
    Plugin::<Send>::new()
        .random_oracle("shuffling", courier)
        .strategy("bits", send)
        .generator("uniform", |draw| Ok(draw.range(0..=MOST)))
        .then(Plugin::<Receive>::new().oracle("honest", |it| it).strategy("bits", receive))
);
