//! The POSIX names of errors. Unlike their numbers, they are the same on every system.

use std::io;

use agentkit_host::Errno;

/// Pairs each of libc's constants with its name.
macro_rules! numbers_and_names {
    ($($name:ident)*) => { [$((libc::$name, stringify!($name))),*] };
}

const NAMES: &[(i32, &str)] = &numbers_and_names!(
    E2BIG EACCES EAGAIN EBADF EBUSY EDQUOT EEXIST EFBIG EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENOENT ENOEXEC
    ENOMEM ENOSPC ENOTDIR ENOTEMPTY ENXIO EPERM EPIPE EROFS ESRCH ETXTBSY EXDEV
);

/// An error by its name, or in the system's words if it is a rare one.
pub fn to_errno(error: impl Into<io::Error>) -> Errno {
    let error = error.into();
    match NAMES.iter().find(|(number, _)| Some(*number) == error.raw_os_error()) {
        Some((_, name)) => Errno((*name).to_owned()),
        None => Errno(error.to_string()),
    }
}
