//! The package's programs. Each is one C file that carries the plugin's library, because a single C
//! source is the one form that every judge builds, for validators and submissions alike.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use querent_core::abi::FORCE_LIMIT;

use super::image::{Image, ThreadLocals};
use crate::Result;
use crate::build::plugin::Location;
use crate::judge::Setup;
use crate::model::Stream;

const SHARED: [&str; 3] =
    [include_str!("c/abi.c"), include_str!("c/loader.c"), include_str!("c/host.c")];

/// The imports that `c/loader.c` serves itself.
fn stand_in(name: &str, image: &Image) -> Option<&'static str> {
    match name {
        "__tls_get_addr" => Some("thread_local_address"),
        // A library that reads its keys back needs real ones.
        _ if image.imports.contains_key("pthread_getspecific") => None,
        "pthread_key_create" => Some("create_key"),
        "pthread_key_delete" | "pthread_setspecific" => Some("do_nothing"),
        _ => None,
    }
}

/// All that follows this line of a program comes from the library.
const LIBRARY_MARK: &str = "/* ---- The library. ---- */\n";
const LINE_DIGITS: usize = 1000;

pub struct Programs {
    id: String,
    /// The macros that all of them share.
    settings: String,
    library: Embedded,
}

/// A library as C.
pub struct Embedded {
    macros: [(&'static str, String); 2],
    source: String,
}

impl Embedded {
    pub fn new(location: &Location) -> Result<Self> {
        let (file, entry) = location.library()?;
        let image = Image::read(&file, &entry).map_err(|reason| {
            format!("the plugin's library cannot go into a package: {reason}\nBuild it for x86_64-unknown-linux-gnu, with what it needs linked statically.")
        })?;
        let ThreadLocals { size, align, .. } = image.locals;
        let macros =
            [("LOCALS_SIZE", size.max(1).to_string()), ("LOCALS_ALIGN", align.max(1).to_string())];
        Ok(Self { macros, source: library_source(&image) })
    }

    /// A program of ours with this library in place of its own; `None` for any other text.
    pub fn put_into(&self, program: &str) -> Option<String> {
        let (code, _) = program.split_once(LIBRARY_MARK)?;
        let updated = code.split_inclusive('\n').map(|line| {
            let own =
                self.macros.iter().find(|(name, _)| line.starts_with(&format!("#define {name} ")));
            own.map_or(line.into(), definition)
        });
        Some(updated.collect::<String>() + &self.source)
    }
}

fn definition((name, value): &(&str, String)) -> String {
    format!("#define {name} {value}\n")
}

impl Programs {
    pub fn new(id: &str, location: &Location, setup: &Setup, scored: bool) -> Result<Self> {
        let library = Embedded::new(location)?;
        let random = Stream::for_strategy(setup.strategy_seed).state();
        let settings = [
            ("ORACLE", literal(&setup.oracle)),
            ("QUERY_LIMIT", format!("{}u", setup.limits.queries.number().unwrap_or(u64::MAX))),
            ("REQUEST_FLAGS", if setup.force_limit { FORCE_LIMIT } else { 0 }.to_string()),
            ("SCORED", scored.to_string()),
            ("RANDOM_HIGH", format!("{:#x}u", random >> 64)),
            ("RANDOM_LOW", format!("{:#x}u", random as u64)),
        ];
        let settings = settings.iter().chain(&library.macros).map(definition).collect();
        Ok(Self { id: id.into(), settings, library })
    }

    pub fn interactor(&self) -> String {
        self.source("The interactor", include_str!("c/interactor.c"), "")
    }

    pub fn input_validator(&self) -> String {
        self.source("The input validator", include_str!("c/validator.c"), "")
    }

    pub fn solver(&self, strategy: &str) -> String {
        self.source("A built-in strategy", include_str!("c/solver.c"), strategy)
    }

    fn source(&self, what: &str, main: &str, strategy: &str) -> String {
        let Self { id, settings, library: Embedded { source: library, .. } } = self;
        format!(
            "/* {what} of the problem `{id}`, written by Querent's `runner export`.\n \
             * Its rules are machine code, made from the Rust in the package's source/ if that is there. */\n\n\
             #define STRATEGY {}\n{settings}\n{}\n{main}\n{library}",
            literal(strategy),
            SHARED.join("\n"),
        )
    }
}

/// The definition of `LIBRARY`.
fn library_source(image: &Image) -> String {
    let (mut declarations, mut imports) = (String::new(), String::new());
    for (number, (name, offsets)) in image.imports.iter().enumerate() {
        let address = match stand_in(name, image) {
            Some(ours) => ours.to_owned(),
            None => {
                // Under a name of our own, so that no header's declaration can clash with it.
                declarations +=
                    &format!("extern char import{number}[] __asm__({});\n", literal(name));
                format!("import{number}")
            }
        };
        imports.extend(offsets.iter().map(|offset| format!("    {{{offset}, {address}}},\n")));
    }
    let mut segments = String::new();
    for segment in &image.segments {
        let (offset, size, executable) = (segment.offset, segment.bytes.len(), segment.executable);
        segments += &format!("    {{{offset}, {size}, {executable}, \"\"\n");
        let lines = segment.bytes.chunks(LINE_DIGITS / 4 * 3);
        segments.extend(lines.map(|line| format!("\"{}\"\n", STANDARD.encode(line))));
        segments += "    },\n";
    }
    let Image { size, table, frames, locals, .. } = image;
    format!(
        "{LIBRARY_MARK}\n{declarations}\n\
         static const struct import IMPORTS[] = {{\n{imports}    {{0, NULL}},\n}};\n\
         static const uint32_t INITIALISERS[] = {{\n{}}};\n\
         static const uint32_t POINTERS[] = {{\n{}}};\n\
         static const struct segment SEGMENTS[] = {{\n{segments}    {{0, 0, false, NULL}},\n}};\n\
         static const struct library LIBRARY = {{\n    {size}, {table}, {frames}, {}, {}, \
         SEGMENTS, IMPORTS, POINTERS, INITIALISERS,\n}};\n",
        offset_list(&image.initialisers),
        offset_list(&image.pointers),
        locals.offset,
        locals.filled,
    )
}

fn offset_list(offsets: &[u64]) -> String {
    let words: Vec<_> = offsets.iter().chain([&0]).map(u64::to_string).collect();
    words.chunks(12).map(|line| format!("    {},\n", line.join(", "))).collect()
}

/// A C string.
fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
