//! Finds the process at the other end of a TCP connection on this machine. Only Linux tells.

use std::net::SocketAddr;

#[derive(Debug, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Peer {
    Process(u32),
    /// It closed its end without waiting for an answer.
    Gone,
    /// It is another user's, or outside this machine or its process namespace.
    Unknown,
}

#[cfg(not(target_os = "linux"))]
pub fn find(_peer: SocketAddr, _own: SocketAddr) -> Peer {
    Peer::Unknown
}

#[cfg(target_os = "linux")]
pub use linux::find;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::net::IpAddr;
    use std::sync::atomic::{AtomicU32, Ordering};

    use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink, recv, send, socket_with};

    use super::{Peer, SocketAddr};

    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const REQUEST_BYTES: u32 = 72;
    const NLM_F_REQUEST: u16 = 1;
    const TCP: u8 = 6;
    /// Of `idiag_uid` in the answer. `idiag_inode` follows it.
    const OWNER_OFFSET: usize = 80;

    /// A browser is old, and so would be found late each time.
    static LAST_FOUND: AtomicU32 = AtomicU32::new(0);

    pub fn find(peer: SocketAddr, own: SocketAddr) -> Peer {
        match owner_and_inode(peer, own) {
            Some((_, 0)) => Peer::Gone,
            Some((owner, inode)) if owner == rustix::process::geteuid().as_raw() => match holder(inode) {
                Some(pid) => Peer::Process(pid),
                None if owner_and_inode(peer, own) == Some((owner, inode)) => Peer::Unknown,
                None => Peer::Gone,
            },
            _ => Peer::Unknown,
        }
    }

    /// Asks for one socket, as sock_diag(7) describes. `/proc/net/tcp` would list them all.
    fn owner_and_inode(peer: SocketAddr, own: SocketAddr) -> Option<(u32, u32)> {
        let family = if peer.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
        let padded = |address: SocketAddr| match address.ip() {
            IpAddr::V4(ip) => [&ip.octets()[..], &[0; 12]].concat(),
            IpAddr::V6(ip) => ip.octets().to_vec(),
        };
        let (sequence_and_port, any_state, any_interface, no_cookie) = ([0; 8], [0xff; 4], [0; 4], [0xff; 8]);
        let request = [
            &REQUEST_BYTES.to_ne_bytes()[..],
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &NLM_F_REQUEST.to_ne_bytes(),
            &sequence_and_port,
            &[family.as_raw() as u8, TCP, 0, 0],
            &any_state,
            &peer.port().to_be_bytes(),
            &own.port().to_be_bytes(),
            &padded(peer),
            &padded(own),
            &any_interface,
            &no_cookie,
        ];
        let kernel =
            socket_with(AddressFamily::NETLINK, SocketType::DGRAM, SocketFlags::CLOEXEC, Some(netlink::SOCK_DIAG))
                .ok()?;
        send(&kernel, &request.concat(), SendFlags::empty()).ok()?;
        let mut answer = [0; 512];
        recv(&kernel, &mut answer, RecvFlags::DONTWAIT).ok()?;
        let number = |at: usize| u32::from_ne_bytes([answer[at], answer[at + 1], answer[at + 2], answer[at + 3]]);
        (answer[4..6] == SOCK_DIAG_BY_FAMILY.to_ne_bytes()).then(|| (number(OWNER_OFFSET), number(OWNER_OFFSET + 4)))
    }

    /// The newest processes come first, since a command has only just started.
    fn holder(inode: u32) -> Option<u32> {
        let socket = format!("socket:[{inode}]");
        let holds = |pid: &u32| {
            let mut files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
            files.any(|file| fs::read_link(file.path()).is_ok_and(|target| target.as_os_str() == socket.as_str()))
        };
        let search = || {
            let entries = fs::read_dir("/proc").ok()?.flatten();
            let pids: Vec<u32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
            pids.into_iter().rev().find(holds)
        };
        let found = Some(LAST_FOUND.load(Ordering::Relaxed)).filter(holds).or_else(search)?;
        LAST_FOUND.store(found, Ordering::Relaxed);
        Some(found)
    }

    #[cfg(test)]
    mod tests {
        use std::net::{TcpListener, TcpStream};

        use super::*;

        #[test]
        fn a_connection_leads_to_its_process_until_that_hangs_up() {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let own = listener.local_addr().unwrap();
            let client = TcpStream::connect(own).unwrap();
            let (_accepted, peer) = listener.accept().unwrap();
            // Another test's child holds a copy of the socket between its fork and its exec.
            let becomes = |expected: Peer| (0..10_000).any(|_| find(peer, own) == expected);
            assert!(becomes(Peer::Process(std::process::id())));
            drop(client);
            assert!(becomes(Peer::Gone));
            assert_eq!(find("127.0.0.1:1".parse().unwrap(), own), Peer::Unknown);
        }
    }
}
