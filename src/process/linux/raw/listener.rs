//! Seccomp user notifications, which suspend a system call until the supervisor responds.

use std::ffi::{OsStr, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::checked;

/// Installs a seccomp filter, and returns the descriptor on which its notifications arrive.
pub fn install_notifying_filter(filter: &[seccompiler::sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: seccompiler's sock_filter has the kernel's layout, and the kernel only copies from it.
    // On success the result is a new descriptor.
    unsafe {
        let listener = checked(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program))?;
        Ok(OwnedFd::from_raw_fd(listener as c_int))
    }
}

pub struct Notification {
    pub name: &'static str,
    pub arguments: [u64; 6],
    pub thread: libc::pid_t,
    id: u64,
}

pub enum Response {
    Proceed,
    Fail(c_int),
    FakeSuccess,
    /// The call returns a descriptor for this file.
    Open(File),
}

impl Notification {
    /// Returns `None` if the caller has been killed or interrupted meanwhile.
    pub fn receive(listener: BorrowedFd<'_>) -> Option<Self> {
        // SAFETY: the structure is plain integers with the kernel's layout.
        let call = unsafe {
            let mut call: libc::seccomp_notif = zeroed();
            checked(libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call)).ok()?;
            call
        };
        let name = syscalls::Sysno::new(call.data.nr as usize).map_or("", |call| call.name());
        Some(Self { name, arguments: call.data.args, thread: call.pid as _, id: call.id })
    }

    pub fn respond(self, listener: BorrowedFd<'_>, response: Response) {
        let mut reply = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        match response {
            Response::Proceed => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Response::Fail(error) => reply.error = -error,
            Response::FakeSuccess => {}
            Response::Open(file) => match self.add_descriptor(listener, &file) {
                Ok(descriptor) => reply.val = descriptor.into(),
                Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EMFILE),
            },
        }
        // SAFETY: the structure has the kernel's layout. This fails only if the caller has gone, which is harmless.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) };
    }

    /// Adds the file to the caller's descriptors, and returns its number there.
    fn add_descriptor(&self, listener: BorrowedFd<'_>, file: &File) -> io::Result<c_int> {
        let srcfd = file.as_raw_fd() as u32;
        let request = libc::seccomp_notif_addfd { id: self.id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
        // SAFETY: the structure has the kernel's layout, and the kernel only reads it.
        checked(unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const request)
        })
    }

    /// Reads a path from the caller's memory.
    pub fn path_at(&self, address: u64) -> Option<PathBuf> {
        const PAGE: usize = 4096;
        let mut bytes = [0u8; PAGE];
        let span = |start: usize, iov_len| libc::iovec { iov_base: start as *mut c_void, iov_len };
        // The page after the path may not be mapped, and the kernel reads each span whole or not at all.
        let (start, first) = (address as usize, PAGE - address as usize % PAGE);
        let theirs = [span(start, first), span(start.wrapping_add(first), PAGE - first)];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: PAGE };
        // SAFETY: our side is `bytes`. The other addresses are the caller's, and the kernel checks them.
        let count =
            checked(unsafe { libc::process_vm_readv(self.thread, &ours, 1, theirs.as_ptr(), 2, 0) }).ok()?;
        Some(OsStr::from_bytes(&bytes[..memchr::memchr(0, &bytes[..count as usize])?]).into())
    }

    /// Changes two words of the caller's memory, if that can be done.
    pub fn edit(&self, address: u64, change: fn([usize; 2]) -> [usize; 2]) {
        let mut words = [0usize; 2];
        let span =
            |start: *mut [usize; 2]| libc::iovec { iov_base: start.cast(), iov_len: size_of::<[usize; 2]>() };
        let theirs = span(address as *mut _);
        // SAFETY: our side is `words`. The other address is the caller's, and the kernel checks it.
        unsafe {
            if libc::process_vm_readv(self.thread, &span(&raw mut words), 1, &theirs, 1, 0) > 0 {
                words = change(words);
                libc::process_vm_writev(self.thread, &span(&raw mut words), 1, &theirs, 1, 0);
            }
        }
    }
}
