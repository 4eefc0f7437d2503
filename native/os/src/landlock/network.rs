//! A network with nothing but a loopback. Landlock cannot give one, since it tells ports apart and not hosts.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::{fs, io, mem};

use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

/// Moves this process into a network of its own. It must have one thread, and be allowed a user namespace.
pub fn keep_to_own_loopback() -> io::Result<()> {
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    #[expect(unsafe_code, reason = "only unsharing the open files is unsafe")]
    unsafe {
        unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNET)?;
    }
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    bring_loopback_up()
}

#[expect(
    unsafe_code,
    reason = "the request is plain data, and outlives the call that reads it"
)]
fn bring_loopback_up() -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    for (place, letter) in request.ifr_name.iter_mut().zip(b"lo") {
        *place = *letter as libc::c_char;
    }
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
