//! A zip of a class's solvers, as a course platform hands it out.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::archive::{Allowance, extract, is_archive};
use crate::Result;
use crate::base::files::{self, At};
use crate::base::students::Handin;
use crate::base::words;
use crate::cache::{self, Entry};

/// A folder in our cache, with a folder for each student under a readable name.
pub fn unpack_class(archive: &Path) -> Result<PathBuf> {
    let key = cache::state_of([archive.canonicalize().at("read", archive)?.as_path()]);
    let sort = |folder: &Path| {
        sort_out(archive, folder).map_err(|error| format!("{}: {error}", archive.display()).into())
    };
    let class = Entry::new(&["class", &key])?.filled::<crate::Error>(sort)?.join("class");
    let names: Vec<_> = files::entries(&class)?
        .iter()
        .map(|folder| files::file_name(folder))
        .filter(|name| name.contains(" #"))
        .collect();
    if !names.is_empty() {
        note!(
            "namesakes are kept apart by their numbers, which may differ in another download: {}",
            words::list(names, ", ")
        );
    }
    Ok(class)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(files::entries(folder)?.into_iter().filter(|entry| !entry.ends_with("__MACOSX")).collect())
}

fn sort_out(archive: &Path, folder: &Path) -> Result<()> {
    let (raw, class, mut allowance) =
        (folder.join("raw"), folder.join("class"), Allowance::new(false));
    [&raw, &class].into_iter().try_for_each(fs::create_dir)?;
    extract(archive, &raw, &mut allowance)?;
    let mut handed_in = entries(&raw)?;
    if let [only] = &handed_in[..]
        && only.is_dir()
        && Handin::parse(&files::file_name(only)).is_none()
    {
        handed_in = entries(only)?;
    }
    let names: Vec<_> = handed_in.iter().map(|entry| files::file_name(entry)).collect();
    let mut numbers = HashMap::<_, HashSet<_>>::new();
    for handin in names.iter().filter_map(|name| Handin::parse(name)) {
        numbers.entry(handin.student).or_default().insert(handin.number);
    }
    for (entry, name) in handed_in.iter().zip(&names) {
        let (own, file) = match Handin::parse(name)
            .filter(|it| !it.student.is_empty() && !it.student.starts_with('.'))
        {
            Some(Handin { student, number, file }) if numbers[student].len() > 1 => {
                (class.join(format!("{student} #{number}")), file)
            }
            Some(Handin { student, file, .. }) => (class.join(student), file),
            None if is_archive(entry) => {
                (class.join(entry.file_stem().unwrap_or_default()), &**name)
            }
            None => (class.clone(), &**name),
        };
        fs::create_dir_all(&own)?;
        // Two uploads may have one name, and neither may be lost.
        let wanted = own.join(
            Some(file).filter(|file| !file.is_empty() && !file.starts_with('.')).unwrap_or(name),
        );
        fs::rename(entry, if wanted.exists() { own.join(name) } else { wanted })?;
    }
    let inner: Vec<_> = files::visible_files(&class)
        .map(|(path, _)| path)
        .filter(|path| is_archive(path))
        .collect();
    for zip in inner {
        // One that does not unpack stays as it is, and its owner gets a row that says so.
        let place = tempfile::Builder::new().prefix("zip-").tempdir_in(folder)?;
        if extract(&zip, place.path(), &mut allowance).is_ok() {
            fs::remove_file(&zip)?;
            fs::rename(place.keep(), &zip)?;
        }
    }
    Ok(())
}
