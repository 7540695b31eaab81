//! Version 1 of the ABI, on a 64-bit machine. A library that was built against these offsets and
//! numbers must load in every later release, so lines may be added here and never changed.

#![cfg(target_pointer_width = "64")]

use std::mem::offset_of;

use querent_core::abi::{self, Bytes, RawHost, RawOutcome, RawRequest, Table};
use querent_core::host::{Baton, Operation, Status, Topic};

fn size_of_field<Struct, Field>(_: fn(&Struct) -> &Field) -> usize {
    size_of::<Field>()
}

macro_rules! pin {
    ($type:ty: $($field:ident $offset:literal $size:literal),+) => {$(
        let found = (offset_of!($type, $field), size_of_field(|all: &$type| &all.$field));
        assert_eq!(found, ($offset, $size), "{}.{}", stringify!($type), stringify!($field));
    )+};
}

#[test]
fn each_field_keeps_its_offset_and_size() {
    pin!(Table: version 0 4, size 4 4, call 8 8);
    pin!(Bytes: start 0 8, len 8 8);
    pin!(RawRequest: size 0 4, operation 4 4, flags 8 8, query_limit 16 8, input 24 16,
        oracle 40 16, strategy 56 16, generator 72 16);
    pin!(RawHost: size 0 4, context 8 8, baton 16 8, draw 24 8, param 32 8, read 40 8, write 48 8,
        close 56 8, emit 64 8, finish 72 8);
    pin!(RawOutcome: size 0 4, status 4 4, queries 8 8, query_limit 16 8, score 24 8,
        message 32 16);
    assert_eq!((size_of::<Baton>(), align_of::<Baton>()), (4, 4));
}

#[test]
fn each_number_keeps_its_meaning() {
    use {Operation::*, Status::*, Topic::*};

    assert_eq!((abi::VERSION, abi::SYMBOL_PREFIX), (1, "querent_plugin_"));
    assert_eq!([abi::FORCE_LIMIT, abi::TRANSCRIPT, abi::FINAL_INPUT], [1, 2, 4]);
    for (number, operation) in (0..).zip([Describe, Generate, Validate, Play, Judge, Solve]) {
        assert_eq!((operation as u32, Operation::from_number(number)), (number, Some(operation)));
    }
    let statuses = [Done, Rejected, Unfinished, Surplus, Crashed, BadInput, Failed];
    for (number, status) in (0..).zip(statuses) {
        assert_eq!((status as u32, Status::from_number(number)), (number, Some(status)));
    }
    for (number, topic) in (0..)
        .zip([Input, JudgeSaid, SolverSaid, Oracle, Strategy, Generator, NextInput, Measure, Pass])
    {
        assert_eq!((topic as u32, Topic::from_number(number)), (number, Some(topic)));
    }
}
