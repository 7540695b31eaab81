//! Changes that may make a list of atoms simpler. None knows what the atoms mean.

use std::iter::successors;
use std::ops::Range;

use indexmap::IndexSet;

use super::Atom;
use crate::model::Stream;
use crate::tools::stress::atoms::Kind;
use crate::tools::stress::atoms::{self, Gap, edited, exchange, rearrange, without};

/// Every value below this is tried when an atom is lowered.
pub const SMALL_VALUES: u64 = 26;
/// How many atoms at the start of a list, and before a line, may hold a length.
pub const NEARBY: usize = 3;
/// The most different values that are relabelled.
const MAX_LABELS: usize = 40;

/// Put off, since most are never built and a list may be long.
pub type Edit = Box<dyn Fn(&[Atom]) -> Vec<Atom>>;

fn in_place(edit: impl Fn(&mut [Atom]) + 'static) -> Edit {
    Box::new(move |atoms| edited(atoms, &edit))
}

/// The places before `start` that may hold the length of what is there, the likeliest first.
fn counters(atoms: &[Atom], start: usize) -> IndexSet<usize> {
    let params = atoms::count_params(atoms);
    let line = atoms[..=start].iter().rposition(|atom| atom.gap == Gap::Line).unwrap_or(0);
    let before_line = (line.saturating_sub(NEARBY)..line).rev();
    let places = (0..params).chain(before_line).chain([line]).chain(params..params + NEARBY);
    let may_count = |atom: &Atom| match atom.kind {
        // One that is like the elements is most likely an element.
        Kind::Draw => !atom.is_like(&atoms[start]),
        kind => matches!(kind, Kind::Param | Kind::Number),
    };
    places.filter(|&place| place < start && may_count(&atoms[place])).collect()
}

/// Deletes a span, alone or with a length lowered to match. An element may take several units, or
/// the whole span; and two lengths may count it, such as its own and the greatest.
pub fn delete(atoms: &[Atom], span: Range<usize>, units: usize) -> Vec<Edit> {
    let counters = counters(atoms, span.start);
    let divisors = [1, 2, 3, 4, units].into_iter().filter(|&each| units.is_multiple_of(each));
    let amounts: IndexSet<_> = divisors.map(|each| (units / each) as u64).collect();
    let mut lowerings: Vec<(Vec<usize>, u64)> = Vec::new();
    for &amount in &amounts {
        let able = counters.iter().filter(|&&place| atoms[place].value >= amount);
        lowerings.extend(able.map(|&place| (vec![place], amount)));
    }
    lowerings.insert(lowerings.len().min(1), (Vec::new(), 0));
    for (index, &one) in counters.iter().enumerate() {
        let is_twin = |&&other: &&usize| atoms[other].value == atoms[one].value;
        let twin = counters.iter().skip(index + 1).find(is_twin);
        let twin = twin.filter(|_| atoms[one].value >= units as u64);
        lowerings.extend(twin.map(|&other| (vec![one, other], units as u64)));
    }
    let deleted = atoms[span.start];
    let may_be_label = span.len() == 1 && deleted.kind == Kind::Number;
    let renumbering = [false, true].into_iter().take(1 + usize::from(may_be_label));
    let edit = |renumber: bool, (places, amount): (Vec<usize>, u64)| -> Edit {
        let span = span.clone();
        Box::new(move |atoms| {
            let mut rest = without(atoms, span.clone());
            // In a permutation, those above the deleted number close the gap.
            if let Some(&last) = places.last().filter(|_| renumber) {
                let close = |value| value - u64::from(value > deleted.value);
                atoms::relabel(&mut rest[last + 1..], deleted, close);
            }
            places.iter().for_each(|&place| rest[place].value = atoms[place].value - amount);
            rest
        })
    };
    renumbering
        .flat_map(|renumber| lowerings.iter().map(move |lowering| edit(renumber, lowering.clone())))
        .collect()
}

/// All the draws at once to 0; or all of one range, such as the elements but not the lengths.
pub fn flatten(atoms: &[Atom]) -> Vec<Edit> {
    let everything = in_place(|atoms| {
        atoms.iter_mut().filter(|atom| atom.kind == Kind::Draw).for_each(|atom| atom.value = 0);
    });
    let last = atoms.last().map(|&last| in_place(move |atoms| atoms::relabel(atoms, last, |_| 0)));
    [everything].into_iter().chain(last).collect()
}

pub fn zero(atoms: &[Atom], span: Range<usize>, _: usize) -> Vec<Edit> {
    let is_flat = atoms::values(&atoms[span.clone()]).all(|value| value == 0);
    let edit =
        in_place(move |atoms| atoms[span.clone()].iter_mut().for_each(|atom| atom.value = 0));
    if is_flat { Vec::new() } else { vec![edit] }
}

pub fn sort(atoms: &[Atom], span: Range<usize>, _: usize) -> Vec<Edit> {
    let part = &atoms[span.clone()];
    if atoms::values(part).is_sorted() || !part.iter().all(|atom| atom.is_like(&part[0])) {
        return Vec::new();
    }
    vec![in_place(move |atoms| rearrange(&mut atoms[span.clone()], <[u64]>::sort_unstable))]
}

/// Changes a value wherever it stands, for a failure that needs some atoms to be equal, or in order.
pub fn relabel(atoms: &[Atom]) -> Vec<Edit> {
    let params = atoms::count_params(atoms);
    let mut labels: Vec<Atom> = Vec::new();
    for atom in atoms[params..].iter().filter(|atom| atom.value > 0) {
        let is_known = labels.iter().any(|label| label.is_like(atom) && label.value == atom.value);
        if !is_known && labels.len() < MAX_LABELS {
            labels.push(*atom);
        }
    }
    let mut edits = Vec::new();
    for &label in &labels {
        let alike = atoms[params..].iter().filter(|atom| atom.is_like(&label));
        let (value, used) = (label.value, alike.map(|atom| atom.value).collect::<Vec<_>>());
        // All from this value up move down, as far as the next value in use or by steps.
        let room = value - used.iter().filter(|&&lower| lower < value).max().map_or(0, |at| at + 1);
        for step in successors(Some(room), |step| Some(step / 2)).take_while(|&step| step > 0) {
            let shift = move |other| if other >= value { other - step } else { other };
            edits.push(in_place(move |atoms| atoms::relabel(atoms, label, shift)));
            // The bound on the values may have to follow them.
            for place in (0..atoms.len().min(NEARBY))
                .filter(|&place| atoms[place].value >= step && !atoms[place].is_like(&label))
            {
                edits.push(in_place(move |atoms| {
                    atoms::relabel(atoms, label, shift);
                    atoms[place].value -= step;
                }));
            }
        }
        let is_repeated = used.iter().filter(|&&other| other == value).count() > 1;
        let lower = (0..value.min(SMALL_VALUES)).chain(below(value).take(8));
        for other in lower.filter(|other| is_repeated || used.contains(other)) {
            let merge = move |old| if old == value { other } else { old };
            edits.push(in_place(move |atoms| atoms::relabel(atoms, label, merge)));
            edits.push(in_place(move |atoms| atoms::relabel(atoms, label, exchange(value, other))));
        }
    }
    edits
}

/// Lowers an atom and changes a later one by as much, for a failure that needs a difference or a sum.
pub fn pairs(atoms: &[Atom]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (one, first) in atoms.iter().enumerate().filter(|(_, atom)| atom.value > 0) {
        for (other, second) in atoms.iter().enumerate().skip(one + 1).take(NEARBY) {
            let halves = |most: u64| {
                successors(Some(most), |step| Some(step / 2)).take_while(|&step| step > 0)
            };
            let down =
                halves(first.value.min(second.value)).map(|step| (step, second.value - step));
            let up = halves(first.value.min(second.max.saturating_sub(second.value)));
            let up = up.map(|step| (step, second.value + step));
            edits.extend(down.chain(up).map(|(step, value)| {
                in_place(move |atoms| {
                    atoms[one].value -= step;
                    atoms[other].value = value;
                })
            }));
        }
    }
    edits
}

/// Values that keep a remainder of `value`, or are just below it. None is small.
pub fn below(value: u64) -> impl Iterator<Item = u64> {
    let powers = |base: u64| successors(Some(base), move |power| power.checked_mul(base));
    let round = powers(10).chain(powers(2)).filter(move |&power| power <= value);
    let round = round.flat_map(move |power| [value % power, value - power]);
    let near = (1..=16).filter_map(move |step| value.checked_sub(step));
    let mut lower: Vec<_> = round.chain(near).filter(|&lower| lower >= SMALL_VALUES).collect();
    lower.sort_unstable();
    lower.into_iter()
}

/// A shorter list with a few values changed at random: a way out of a dead end. Among draws, the
/// shortening may instead be a lower parameter.
pub fn shake(atoms: &[Atom], is_drawn: bool, random: &mut Stream) -> Option<Vec<Atom>> {
    let params = atoms::count_params(atoms);
    let place = random.index(Some(atoms.len()).filter(|&length| length > params)?);
    let mut shaken = if is_drawn && place < params {
        let lower = atoms[place].value.checked_sub(1)?;
        edited(atoms, |atoms| atoms[place].value = lower - random.skewed(lower))
    } else {
        let deletions = delete(atoms, place..place + 1, 1);
        deletions[random.index(deletions.len())](atoms)
    };
    for _ in 0..=random.skewed(atoms.len() as u64) {
        let model = atoms[params + random.index(atoms.len() - params)];
        let target = params + random.index(atoms.len() - params);
        if let Some(atom) = shaken.get_mut(target).filter(|atom| atom.is_like(&model)) {
            let is_copied = !is_drawn || random.one_in(2);
            atom.value = if is_copied { model.value } else { random.draw(atom.max) };
        }
    }
    Some(shaken)
}
