//! Errors cross into the component by their POSIX names, which are the same on every system.

use std::io;

macro_rules! names {
    ($($name:ident)*) => { [$((libc::$name, stringify!($name))),*] };
}

const NAMES: &[(i32, &str)] = &names!(
    E2BIG EACCES EAGAIN EBADF EBUSY EDQUOT EEXIST EFBIG EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENOENT ENOEXEC
    ENOMEM ENOSPC ENOTDIR ENOTEMPTY ENXIO EPERM EPIPE EROFS ESRCH ETXTBSY EXDEV
);

pub fn name(error: impl Into<io::Error>) -> String {
    let error = error.into();
    let known = NAMES.iter().find(|(number, _)| Some(*number) == error.raw_os_error());
    known.map_or_else(|| error.to_string(), |(_, name)| (*name).to_owned())
}
