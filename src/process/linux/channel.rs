//! The messages between docket and a launcher, and the socket that carries them.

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

use crate::process::{Bounds, Command, Exit, Sandbox, Stderr};

const LONGEST_MESSAGE: usize = 256 << 10;
/// Linux passes at most this many descriptors in one message.
const MAX_DESCRIPTORS: usize = 253;

/// docket sends the setup first, and the launcher replies with [`Ready`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    pub temp_folder: OsString,
    pub folder_bytes: u64,
    pub sandbox: Option<Sandbox>,
    pub namespaces: bool,
    /// If set, the launcher's programs write in a folder beside their own, as compilers do. The disks cannot then be read-only.
    pub writes_outside: bool,
}

pub type Ready = Result<Started, String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Started {
    pub private: OsString,
    pub lacks_listener: bool,
}

/// A request comes with descriptors for standard input and output, then for each of the fields from
/// `stderr` to `copies_back` that asks for some, in that order.
#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    pub command: Cow<'a, Command>,
    pub arguments: Vec<OsString>,
    pub variables: Vec<(OsString, OsString)>,
    pub captures_output: bool,
    pub stderr: Stderr,
    pub has_archive: bool,
    pub given: Vec<Given>,
    pub taken: Vec<String>,
    pub copies_back: bool,
    pub bounds: Bounds,
}

#[derive(Serialize, Deserialize)]
pub struct Given {
    pub name: String,
    pub is_executable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub outcome: Result<Outcome, String>,
    /// A launcher that is not reusable is about to exit.
    pub reusable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    /// Each flag says whether one of the taken files existed.
    pub found: Vec<bool>,
}

pub struct Received<T> {
    pub message: T,
    pub descriptors: Vec<OwnedFd>,
}

/// A channel is one end of a `SOCK_SEQPACKET` socket, which keeps messages whole.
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
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Received<T>> {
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
        let message = postcard::from_bytes(&self.buffer[..received.bytes]).map_err(io::Error::other)?;
        Ok(Received { message, descriptors })
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
