//! Reading files and stdin, within limits.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use serde::de::DeserializeOwned;

use super::{System, io_failure};
use crate::failure::Result;
use crate::platform::host::{Fd, STDIN};

/// The most that a JSON or TOML input may weigh.
const MAX_INPUT: Limit = Limit::mib(16, "check that it is the right file, or shorten it");

/// The most that is read of a file that agentkit stored, such as a journal.
const MAX_STORED: Limit = Limit::mib(512, "restore it from a copy, or start anew");

const CHUNK_BYTES: u32 = 256 * 1024;

/// An open file, or stdin.
pub struct InputStream<'a> {
    system: &'a System<'a>,
    fd: Fd,
    name: &'a str,
    path: Option<AbsPath>,
    chunk_bytes: u32,
}

impl InputStream<'_> {
    /// For a file of about that size. Among thousands of small files, a whole chunk's buffer costs more than the read.
    pub fn with_size_hint(mut self, size: u64) -> Self {
        self.chunk_bytes = size.clamp(1, CHUNK_BYTES.into()) as u32;
        self
    }

    /// The next bytes, or `None` at the end.
    pub fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let bytes = self
            .system
            .host
            .read(self.fd, self.chunk_bytes)
            .map_err(|errno| io_failure("read", self.name, &errno))?;
        Ok((!bytes.is_empty()).then_some(bytes))
    }

    pub fn read_to_end(mut self, limit: Limit) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk()? {
            // Only a large file is worth asking for its size, which spares reading it in vain or growing by steps.
            let is_large = bytes.is_empty() && chunk.len() == CHUNK_BYTES as usize;
            let size = ((bytes.len() + chunk.len()) as u64).max(if is_large { self.size() } else { 0 });
            limit.admit(self.name, size)?;
            if bytes.is_empty() {
                bytes = chunk;
                bytes.reserve_exact(size as usize - bytes.len());
            } else {
                bytes.extend_from_slice(&chunk);
            }
        }
        Ok(bytes)
    }

    /// 0 for a pipe or a device.
    fn size(&self) -> u64 {
        self.path
            .as_ref()
            .and_then(|path| self.system.stat(path))
            .map_or(0, |stat| stat.size)
    }
}

impl Drop for InputStream<'_> {
    fn drop(&mut self) {
        if self.fd != STDIN {
            self.system.host.close(self.fd);
        }
    }
}

impl System<'_> {
    pub fn open<'a>(&'a self, path: &'a AbsPath) -> Result<InputStream<'a>> {
        let fd = self.host.open(path).map_err(|errno| io_failure("read", path, &errno))?;
        Ok(InputStream {
            system: self,
            fd,
            name: path,
            path: Some(path.clone()),
            chunk_bytes: CHUNK_BYTES,
        })
    }

    /// Opens the file that the user named, where `-` is stdin.
    pub fn open_input<'a>(&'a self, name: &'a str) -> Result<InputStream<'a>> {
        if name == "-" {
            require!(
                !self.host.is_terminal(STDIN),
                "stdin is a terminal; pipe the input in, or name a file"
            );
            return Ok(InputStream {
                system: self,
                fd: STDIN,
                name: "stdin",
                path: None,
                chunk_bytes: CHUNK_BYTES,
            });
        }
        let path = self.resolve(name)?;
        let fd = self
            .host
            .open(&path)
            .map_err(|errno| io_failure("read", name, &errno))?;
        Ok(InputStream {
            system: self,
            fd,
            name,
            path: Some(path),
            chunk_bytes: CHUNK_BYTES,
        })
    }

    /// The bytes of a stored file.
    pub fn read(&self, path: &AbsPath) -> Result<Vec<u8>> {
        self.open(path)?.read_to_end(MAX_STORED)
    }

    /// The JSON object in the file that the user named.
    pub fn input_object(&self, name: &str) -> Result<Value> {
        self.input(name, json::parse_object)
    }

    /// The file that the user named, decoded. A refusal names all its faults.
    pub fn input_as<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.input(name, |bytes| {
            json::decode_all(&json::parse(bytes)?).map_err(Invalid::all)
        })
    }

    /// The file that the user named, as `parse` reads it.
    pub fn input<T>(&self, name: &str, parse: fn(&[u8]) -> Result<T, Invalid>) -> Result<T> {
        let source = self.open_input(name)?;
        let name = source.name;
        Ok(parse(&source.read_to_end(MAX_INPUT)?).map_err(|problem| problem.within(name))?)
    }
}
