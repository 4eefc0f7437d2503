//! Reading files and stdin, within limits.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use serde::de::DeserializeOwned;

use super::{OrCannot, System};
use crate::failure::Result;
use crate::platform::host::{Fd, STDIN};

/// The most that a JSON or TOML input may weigh.
const MAX_INPUT: Limit = Limit::mib(16, "check that it is the right file, or shorten it");

/// The most that is read of a file that agentkit stored, such as a journal.
const MAX_STORED: Limit = Limit::mib(512, "restore it from a copy, or start anew");

const CHUNK_BYTES: u32 = 256 * 1024;

/// How much of a file tells its kind.
const START_BYTES: u64 = 512;

/// An open file, or stdin. A file is closed when this is dropped.
pub struct InputStream<'a> {
    system: &'a System<'a>,
    fd: Fd,
    /// What a message calls it.
    name: &'a str,
    /// Absent for stdin.
    path: Option<AbsPath>,
    chunk_bytes: u32,
}

impl System<'_> {
    /// Opens a file for reading.
    pub fn open<'a>(&'a self, path: &'a AbsPath) -> Result<InputStream<'a>> {
        InputStream::open(self, path.clone(), path)
    }

    /// Opens the file that the user named, where `-` is stdin.
    pub fn open_input<'a>(&'a self, name: &'a str) -> Result<InputStream<'a>> {
        if name == "-" {
            return InputStream::stdin(self);
        }
        InputStream::open(self, self.resolve(name)?, name)
    }

    /// The bytes of a stored file.
    pub fn read(&self, path: &AbsPath) -> Result<Vec<u8>> {
        self.open(path)?.read_to_end(MAX_STORED)
    }

    /// The first few hundred bytes of a file, which tell its kind. There are none if it cannot be read.
    pub fn read_start(&self, path: &AbsPath) -> Vec<u8> {
        let Ok(file) = self.open(path) else {
            return Vec::new();
        };
        match file.with_size_hint(START_BYTES).chunk() {
            Ok(Some(start)) => start,
            Ok(None) | Err(_) => Vec::new(),
        }
    }

    /// The JSON object in the file that the user named.
    pub fn input_object(&self, name: &str) -> Result<Value> {
        self.input(name, json::parse_object)
    }

    /// The JSON in the file that the user named, decoded. A refusal names all its faults.
    pub fn input_as<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.input(name, |bytes| {
            json::decode_all(&json::parse(bytes)?).map_err(Invalid::all)
        })
    }

    /// The file that the user named, as `parse` reads it.
    pub fn input<T>(&self, name: &str, parse: fn(&[u8]) -> Result<T, Invalid>) -> Result<T> {
        let stream = self.open_input(name)?;
        let shown_name = stream.name;
        let bytes = stream.read_to_end(MAX_INPUT)?;
        parse(&bytes).map_err(|problem| problem.within(shown_name).into())
    }
}

impl<'a> InputStream<'a> {
    fn open(system: &'a System<'a>, path: AbsPath, name: &'a str) -> Result<Self> {
        Ok(Self {
            system,
            fd: system.host.open(&path).or_cannot("read", name)?,
            name,
            path: Some(path),
            chunk_bytes: CHUNK_BYTES,
        })
    }

    fn stdin(system: &'a System<'a>) -> Result<Self> {
        require!(
            !system.host.is_terminal(STDIN),
            "stdin is a terminal",
            hint = "pipe the input in, or name a file"
        );
        Ok(Self {
            system,
            fd: STDIN,
            name: "stdin",
            path: None,
            chunk_bytes: CHUNK_BYTES,
        })
    }

    /// Reads in chunks that suit a file of about `size` bytes. Among thousands of small files, a whole chunk's buffer
    /// costs more than the read.
    pub fn with_size_hint(mut self, size: u64) -> Self {
        self.chunk_bytes = size.clamp(1, CHUNK_BYTES.into()) as u32;
        self
    }

    /// The next bytes, or `None` at the end.
    pub fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let host = self.system.host;
        let bytes = host.read(self.fd, self.chunk_bytes).or_cannot("read", self.name)?;
        Ok((!bytes.is_empty()).then_some(bytes))
    }

    /// All the bytes, unless there are more than `limit` allows.
    pub fn read_to_end(mut self, limit: Limit) -> Result<Vec<u8>> {
        let Some(mut bytes) = self.chunk()? else {
            return Ok(Vec::new());
        };

        // Only a large file is worth asking for its size, which spares reading it in vain or growing by steps.
        let mut expected_size = bytes.len() as u64;
        if bytes.len() == CHUNK_BYTES as usize {
            expected_size = expected_size.max(self.size());
        }
        limit.admit(self.name, expected_size)?;
        bytes.reserve_exact(expected_size as usize - bytes.len());

        while let Some(chunk) = self.chunk()? {
            limit.admit(self.name, (bytes.len() + chunk.len()) as u64)?;
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    /// The size of the file, which is 0 for a pipe or a device.
    fn size(&self) -> u64 {
        let stat = self.path.as_ref().and_then(|path| self.system.stat(path));
        stat.map_or(0, |stat| stat.size)
    }
}

impl Drop for InputStream<'_> {
    fn drop(&mut self) {
        if self.fd != STDIN {
            self.system.host.close(self.fd);
        }
    }
}
