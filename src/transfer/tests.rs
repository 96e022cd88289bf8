use std::fs;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::*;

struct Counted {
    offer: Offer,
    bytes: AtomicU64,
}

impl FileSource for Counted {
    fn max_bytes(&self) -> u64 {
        50_000
    }

    fn read(&self, ranges: &[Range]) -> anyhow::Result<Vec<u8>> {
        let bytes = Vec::from_iter(ranges.iter().flat_map(|&range| self.offer.read(range).unwrap()));
        assert!(bytes.len() as u64 <= self.max_bytes());
        self.bytes.fetch_add(bytes.len() as u64, Relaxed);
        Ok(bytes)
    }
}

#[test]
fn only_files_that_are_new_or_damaged_are_fetched() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut write = |name: &str, length: usize| {
        fs::write(here.path().join(name), Vec::from_iter((0..length).map(|_| random.u8(..)))).unwrap()
    };
    let names = ["empty", "small", "exact", "large"];
    names.iter().zip([0, 300, 49_700, 170_001]).for_each(|(name, length)| write(name, length));
    let send = |meanwhile: &dyn Fn()| {
        let (source, mut tree) = (Counted { offer: Offer::new().unwrap(), bytes: 0.into() }, Tree::default());
        for (name, folder) in names.iter().flat_map(|name| [(name, "a"), (name, "b")]) {
            tree.add([folder, name].iter().collect(), &here.path().join(name), &source.offer).unwrap();
        }
        meanwhile();
        let copy = tree.unpack(&FileStore::new(there.path().into()), &source)?;
        let is_same =
            |name| fs::read(copy.path().join("b").join(name)).ok() == fs::read(here.path().join(name)).ok();
        assert!(names.iter().all(is_same));
        anyhow::Ok(source.bytes.into_inner())
    };
    assert_eq!([send(&|| ()).unwrap(), send(&|| ()).unwrap()], [220_001, 0]);
    write("small", 400);
    assert_eq!(send(&|| ()).unwrap(), 400);

    let stored = fs::read_dir(there.path()).unwrap().flatten();
    stored
        .filter(|file| file.metadata().unwrap().len() == 49_700)
        .for_each(|file| fs::write(file.path(), "").unwrap());
    assert_eq!(send(&|| ()).unwrap(), 49_700);

    write("large", 100_000);
    let error = send(&|| fs::write(here.path().join("large"), "edited").unwrap()).unwrap_err();
    assert!(error.to_string().contains("changed while it was being judged"));
}

#[test]
fn no_file_is_unpacked_outside_its_folder() {
    let there = tempfile::tempdir().unwrap();
    let source = Counted { offer: Offer::new().unwrap(), bytes: 0.into() };
    for place in ["../out".into(), there.path().join("out")] {
        let mut tree = Tree::default();
        tree.add(place, there.path(), &source.offer).unwrap();
        assert!(tree.unpack(&FileStore::new(there.path().into()), &source).is_err());
        assert!(!there.path().join("out").exists());
    }
}
