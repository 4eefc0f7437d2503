//! A zip file in memory. Nothing is ever unpacked to a disk, so a member's name is only a name.

use std::collections::BTreeMap;
use std::io::{self, Write};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter, ZipFileHeaderRecord, ZipSliceArchive};

use crate::folder::Folder;
use crate::invalid::Invalid;
use crate::limit::Limit;
use crate::path::SafePath;
use crate::{invalid, require};

/// The most that a proof may weigh, packed or unpacked.
pub const MAX_SIZE: Limit = Limit::mib(256, "make the proof again with fewer traces, or of a smaller change");
const MAX_MEMBERS: usize = 100_000;

/// Logs and traces shrink nearly as much at this level as at the usual 6, in a third of the time.
const COMPRESSION_LEVEL: u8 = 2;

#[derive(Clone, Default)]
pub struct Archive {
    pub members: BTreeMap<String, Vec<u8>>,
    /// Zip readers differ in which of two members with one name they take.
    pub repeated: Vec<String>,
}

impl Archive {
    pub fn unzip(bytes: &[u8]) -> Result<Self, Invalid> {
        let zip = ZipArchive::from_slice(bytes).map_err(|_| invalid!("it is no zip file, or only a part of one"))?;
        let (mut listing, mut entries) = (zip.entries(), Vec::new());
        while let Some(entry) = listing.next_entry().map_err(|_| invalid!("its list of members is damaged"))? {
            has_room_for(entries.len() + 1)?;
            entries.push(entry);
        }
        // No member is unpacked past the size that it states, so a bomb is refused before any is.
        fits(entries.iter().map(|entry| entry.uncompressed_size_hint().max(entry.compressed_size_hint())))?;

        let mut archive = Self::default();
        for entry in entries.iter().filter(|entry| !(entry.is_dir() && entry.uncompressed_size_hint() == 0)) {
            let name = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
            let content = unpack(&zip, entry).ok_or_else(|| invalid!("its member {name} is damaged"))?;
            archive.repeated.extend(archive.members.insert(name.clone(), content).map(|_| name));
        }
        Ok(archive)
    }

    /// The same members always give the same bytes.
    pub fn zip(&self) -> Result<Vec<u8>, Invalid> {
        has_room_for(self.members.len())?;
        fits(self.members.values().map(|content| content.len() as u64))?;
        let mut bytes = Vec::new();
        self.write(&mut bytes).map_err(|problem| invalid!("it cannot be packed: {problem}"))?;
        Ok(bytes)
    }

    fn write(&self, bytes: &mut Vec<u8>) -> Result<(), rawzip::Error> {
        let mut zip = ZipArchiveWriter::new(bytes);
        for (name, content) in &self.members {
            let (mut entry, config) =
                zip.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE).start()?;
            entry.write_all(&compress_to_vec(content, COMPRESSION_LEVEL))?;
            let mut measure = config.wrap(io::sink());
            measure.write_all(content)?;
            entry.finish(measure.finish()?.1)?;
        }
        zip.finish().map(drop)
    }
}

impl Folder for Archive {
    fn read(&self, name: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.members.get(&**name).cloned().ok_or_else(|| invalid!("it has no {name}"))
    }
}

fn has_room_for(members: usize) -> Result<(), Invalid> {
    require!(members <= MAX_MEMBERS, "it has more than the limit of {MAX_MEMBERS} members; verify a smaller change");
    Ok(())
}

fn fits(sizes: impl Iterator<Item = u64>) -> Result<(), Invalid> {
    MAX_SIZE.admit("unpacked, it", sizes.fold(0, u64::saturating_add))
}

fn unpack(zip: &ZipSliceArchive<&[u8]>, entry: &ZipFileHeaderRecord<'_>) -> Option<Vec<u8>> {
    let (packed, size) = (zip.get_entry(entry.wayfinder()).ok()?.data(), entry.uncompressed_size_hint() as usize);
    let content = match entry.compression_method() {
        CompressionMethod::STORE => packed.to_vec(),
        CompressionMethod::DEFLATE => decompress_to_vec_with_limit(packed, size + 1).ok()?,
        _ => return None,
    };
    (content.len() == size && rawzip::crc32(&content) == entry.crc32()).then_some(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_damage_gives_other_content_under_the_same_names() {
        let members = [("a/数.txt", "text ".repeat(50)), ("empty", String::new())];
        let members = BTreeMap::from(members.map(|(name, text)| (name.to_owned(), text.into_bytes())));
        let bytes = Archive { members: members.clone(), repeated: Vec::new() }.zip().unwrap();
        assert_eq!(Archive::unzip(&bytes).unwrap().members, members);
        for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0xff)]) {
            let mut damaged = bytes.clone();
            damaged[at] ^= flip;
            for (name, content) in Archive::unzip(&damaged).unwrap_or_default().members {
                assert!(members.get(&name).is_none_or(|original| *original == content), "byte {at}");
            }
            assert!(Archive::unzip(&bytes[..at]).is_err());
        }
    }
}
