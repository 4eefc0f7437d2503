//! A zip file in memory. Nothing is ever unpacked to a disk, so a member's name is only a name.
//!
//! A member stays packed until it is asked for, and is hashed without being held. So a small file that unpacks to
//! hundreds of megabytes takes no more memory than the members that are read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, Crc32, ZipArchive, ZipArchiveWriter};
use sha2::{Digest as _, Sha256};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::limit::Limit;
use crate::base::path::SafePath;
use crate::{invalid, require};

/// The most that a proof may weigh, packed or unpacked.
pub const MAX_SIZE: Limit = Limit::mib(256, "make the proof again with fewer traces, or of a smaller change");
const MAX_MEMBERS: usize = 100_000;

/// Logs and traces shrink nearly as much at this level as at the usual 6, in a third of the time.
const COMPRESSION_LEVEL: u8 = 2;

const CHUNK_BYTES: usize = 64 * 1024;

/// The date of every member, in Unix time: 2 January 1980. Zip has no earlier year, in any time zone.
const MEMBER_DATE: i64 = 315_619_200;

/// The members of a zip file, by their names.
#[derive(Clone, Default)]
pub struct Archive {
    members: BTreeMap<String, Member>,
    /// The names that the file has twice. Zip readers differ in which of the two members they take.
    pub repeated: Vec<String>,
}

#[derive(Clone)]
enum Member {
    Plain(Vec<u8>),
    Packed(Packed),
}

/// A member as the zip file has it. Its size and checksum are what the file states.
#[derive(Clone)]
struct Packed {
    file: Rc<[u8]>,
    place: Range<usize>,
    method: CompressionMethod,
    size: usize,
    checksum: u32,
}

impl Archive {
    /// Reads the list of members. Damage to a member is found when it is read or hashed.
    pub fn unzip(bytes: &[u8]) -> Result<Self, Invalid> {
        let zip = ZipArchive::from_slice(bytes).map_err(|_| invalid!("it is no zip file, or only a part of one"))?;
        let mut listing = zip.entries();
        let mut entries = Vec::new();
        while let Some(entry) = listing
            .next_entry()
            .map_err(|_| invalid!("its list of members is damaged"))?
        {
            admit_member_count(entries.len() + 1)?;
            entries.push(entry);
        }
        // No member is unpacked past the size that it states, so a bomb is refused before any is.
        admit_sizes(
            entries
                .iter()
                .map(|entry| entry.uncompressed_size_hint().max(entry.compressed_size_hint())),
        )?;

        let file = Rc::from(bytes);
        let mut archive = Self::default();
        for entry in &entries {
            if entry.is_dir() && entry.uncompressed_size_hint() == 0 {
                continue;
            }
            let name = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
            let (start, end) = zip
                .get_entry(entry.wayfinder())
                .map_err(|_| damaged(&name))?
                .compressed_data_range();
            let packed = Packed {
                file: Rc::clone(&file),
                place: start as usize..end as usize,
                method: entry.compression_method(),
                size: entry.uncompressed_size_hint() as usize,
                checksum: entry.crc32(),
            };
            if archive.members.insert(name.clone(), Member::Packed(packed)).is_some() {
                archive.repeated.push(name);
            }
        }
        Ok(archive)
    }

    /// Adds a member, in place of any of that name.
    pub fn insert(&mut self, name: String, content: Vec<u8>) {
        self.members.insert(name, Member::Plain(content));
    }

    /// Whether it has a member of that name.
    pub fn has(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    /// The names of its members, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    /// What a member weighs once it is unpacked.
    pub fn size_of(&self, name: &str) -> Result<usize, Invalid> {
        Ok(self.member(name)?.size())
    }

    /// The unpacked bytes of a member.
    pub fn content_of(&self, name: &str) -> Result<Cow<'_, [u8]>, Invalid> {
        match self.member(name)? {
            Member::Plain(content) => Ok(Cow::Borrowed(content)),
            Member::Packed(packed) => {
                let mut content = Vec::with_capacity(packed.size);
                packed
                    .unpack(&mut |chunk| content.extend_from_slice(chunk))
                    .ok_or_else(|| damaged(name))?;
                Ok(Cow::Owned(content))
            }
        }
    }

    /// The digest of a member, which is never held whole.
    pub fn digest_of(&self, name: &str) -> Result<Digest, Invalid> {
        match self.member(name)? {
            Member::Plain(content) => Ok(Digest::of_bytes(content)),
            Member::Packed(packed) => {
                let mut hasher = Sha256::new();
                packed
                    .unpack(&mut |chunk| hasher.update(chunk))
                    .ok_or_else(|| damaged(name))?;
                Ok(Digest(hasher.finalize().into()))
            }
        }
    }

    /// Writes the zip file. The same members always give the same bytes.
    pub fn zip(&self) -> Result<Vec<u8>, Invalid> {
        admit_member_count(self.members.len())?;
        admit_sizes(self.members.values().map(|member| member.size() as u64))?;
        let cannot_pack = |problem: rawzip::Error| invalid!("it cannot be packed: {problem}");
        let mut bytes = Vec::new();
        let mut zip = ZipArchiveWriter::new(&mut bytes);
        for name in self.names() {
            write_member(&mut zip, name, &self.content_of(name)?).map_err(cannot_pack)?;
        }
        zip.finish().map_err(cannot_pack)?;
        Ok(bytes)
    }

    fn member(&self, name: &str) -> Result<&Member, Invalid> {
        self.members.get(name).ok_or_else(|| invalid!("it has no {name}"))
    }
}

impl Folder for Archive {
    fn read(&self, name: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.content_of(name).map(Cow::into_owned)
    }

    fn digest(&self, name: &SafePath) -> Result<Digest, Invalid> {
        self.digest_of(name)
    }
}

impl Member {
    fn size(&self) -> usize {
        match self {
            Self::Plain(content) => content.len(),
            Self::Packed(packed) => packed.size,
        }
    }
}

impl Packed {
    /// Hands over the content in chunks, and never more than its stated size. `None` means that it is damaged.
    fn unpack(&self, take: &mut dyn FnMut(&[u8])) -> Option<()> {
        let mut left = self.size;
        let mut checksum = Crc32::new();
        let mut count_and_take = |chunk: &[u8]| {
            left = left.checked_sub(chunk.len())?;
            checksum.update(chunk);
            take(chunk);
            Some(())
        };
        let packed = self.file.get(self.place.clone())?;
        match self.method {
            CompressionMethod::STORE => count_and_take(packed)?,
            CompressionMethod::DEFLATE => inflate_by_chunks(packed, self.size, &mut count_and_take)?,
            _ => return None,
        }
        (left == 0 && checksum.checksum() == self.checksum).then_some(())
    }
}

fn inflate_by_chunks(mut packed: &[u8], size: usize, take: &mut dyn FnMut(&[u8]) -> Option<()>) -> Option<()> {
    let mut state = InflateState::new_boxed(DataFormat::Raw);
    let mut chunk = vec![0; CHUNK_BYTES.min(size + 1)];
    loop {
        let step = inflate(&mut state, packed, &mut chunk, MZFlush::None);
        packed = packed.get(step.bytes_consumed..)?;
        take(chunk.get(..step.bytes_written)?)?;
        match step.status {
            Ok(MZStatus::StreamEnd) => return Some(()),
            Ok(MZStatus::Ok) if step.bytes_consumed + step.bytes_written > 0 => {}
            _ => return None,
        }
    }
}

fn write_member(zip: &mut ZipArchiveWriter<&mut Vec<u8>>, name: &str, content: &[u8]) -> Result<(), rawzip::Error> {
    let file = zip.new_file(name).last_modified(UtcDateTime::from_unix(MEMBER_DATE));
    let (mut entry, config) = file.compression_method(CompressionMethod::DEFLATE).start()?;
    entry.write_all(&compress_to_vec(content, COMPRESSION_LEVEL))?;
    let mut measure = config.wrap(io::sink());
    measure.write_all(content)?;
    let (_, descriptor) = measure.finish()?;
    entry.finish(descriptor)?;
    Ok(())
}

fn damaged(name: &str) -> Invalid {
    invalid!("its member {name} is damaged")
}

fn admit_member_count(members: usize) -> Result<(), Invalid> {
    require!(
        members <= MAX_MEMBERS,
        "it has more than the limit of {MAX_MEMBERS} members",
        hint = "verify a smaller change"
    );
    Ok(())
}

fn admit_sizes(sizes: impl Iterator<Item = u64>) -> Result<(), Invalid> {
    MAX_SIZE.admit("unpacked, it", sizes.fold(0, u64::saturating_add))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zipped(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
        let mut archive = Archive::default();
        for (name, content) in members {
            archive.insert((*name).to_owned(), content.clone());
        }
        archive.zip().unwrap()
    }

    #[test]
    fn members_come_back_whatever_their_size() {
        for size in [
            0,
            1,
            CHUNK_BYTES / 2,
            CHUNK_BYTES - 1,
            CHUNK_BYTES,
            CHUNK_BYTES + 1,
            5 * CHUNK_BYTES,
        ] {
            let varied = (0..size).map(|at| (at * at / 7) as u8).collect();
            for content in [vec![0; size], varied] {
                let archive = Archive::unzip(&zipped(&[("a", content.clone())])).unwrap();
                assert!(*archive.content_of("a").unwrap() == content, "{size}");
                assert_eq!(archive.digest_of("a"), Ok(Digest::of_bytes(&content)));
            }
        }
    }

    #[test]
    fn no_damage_gives_other_content_under_the_same_names() {
        let members = [("a/数.txt", "text ".repeat(50).into_bytes()), ("empty", Vec::new())];
        let bytes = zipped(&members);
        for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0xff)]) {
            let mut damaged = bytes.clone();
            damaged[at] ^= flip;
            let archive = Archive::unzip(&damaged).unwrap_or_default();
            for (name, original) in &members {
                assert!(
                    archive
                        .content_of(name)
                        .ok()
                        .is_none_or(|content| *content == **original),
                    "byte {at}"
                );
                assert!(
                    archive
                        .digest_of(name)
                        .ok()
                        .is_none_or(|digest| digest == Digest::of_bytes(original)),
                    "byte {at}"
                );
            }
            assert!(Archive::unzip(&bytes[..at]).is_err());
        }
    }
}
