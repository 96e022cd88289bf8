//! What docket and a launcher say to each other, and the socket that carries it.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::process::{Bounds, Command, Exit, Sandbox};

const LONGEST_MESSAGE: usize = 256 << 10;
/// As many as Linux takes.
const MAX_DESCRIPTORS: usize = 253;

/// docket's first message. The launcher answers with [`Ready`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// Where to make the private folder.
    pub temp: OsString,
    pub folder_bytes: u64,
    pub sandbox: Option<Sandbox>,
    pub namespaces: bool,
    /// Whether its programs write in a folder beside their own, as compilers do. The disks cannot then be read-only.
    pub writes_outside: bool,
}

pub type Ready = Result<Started, String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Started {
    /// The path of the private folder.
    pub private: OsString,
    /// Whether the sandbox does without a seccomp listener.
    pub lacks_listener: bool,
}

/// Sent with descriptors: for standard input and output, then one to read each given file from, and
/// then one to write each taken file to.
#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    pub command: Cow<'a, Command>,
    pub arguments: Vec<OsString>,
    pub wiring: Wiring,
    pub given: Vec<String>,
    pub taken: Vec<String>,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Wiring {
    Captured,
    Piped,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub outcome: Result<Outcome, String>,
    /// False if the launcher is about to exit.
    pub reusable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    /// Which of the taken files were there.
    pub found: Vec<bool>,
}

/// One end of a socket that keeps messages whole.
pub struct Channel {
    socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    pub fn new(socket: OwnedFd) -> Self {
        Self { socket, buffer: vec![0; LONGEST_MESSAGE] }
    }

    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() && !control.push(SendAncillaryMessage::ScmRights(descriptors)) {
            return Err(rustix::io::Errno::MSGSIZE.into());
        }
        sendmsg(&self.socket, &[IoSlice::new(&bytes)], &mut control, SendFlags::NOSIGNAL)?;
        Ok(())
    }

    /// Fails with `UnexpectedEof` once the other end has closed.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let parts = &mut [IoSliceMut::new(&mut self.buffer)];
        let received = recvmsg(&self.socket, parts, &mut control, RecvFlags::CMSG_CLOEXEC)?;
        if received.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if received.flags.contains(ReturnFlags::TRUNC) {
            return Err(rustix::io::Errno::MSGSIZE.into());
        }
        let mut descriptors = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                descriptors.extend(rights);
            }
        }
        Ok((postcard::from_bytes(&self.buffer[..received.bytes]).map_err(io::Error::other)?, descriptors))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
