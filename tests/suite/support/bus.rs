//! A D-Bus of the test's own, which can start no program.

use zbus::Connection;
use zbus::connection::Builder;

use super::{Machine, Running, eventually, find_program};

pub struct Bus {
    pub daemon: Running,
    pub runtime: tokio::runtime::Runtime,
    address: String,
}

impl Bus {
    /// Returns once it listens.
    pub fn start(machine: &Machine) -> Self {
        let address = machine.bus();
        let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
        let config = format!("<busconfig><listen>{address}</listen>{policy}</busconfig>");
        std::fs::write(machine.root.join("bus.conf"), config).unwrap();
        let mut daemon = machine.program(find_program("dbus-daemon").unwrap());
        let daemon = Running(daemon.args(["--nofork", "--config-file=bus.conf"]).spawn().unwrap());
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let bus = Self { daemon, runtime, address };

        let connection = bus.connect(Ok);
        bus.runtime.block_on(connection.close()).unwrap();
        bus
    }

    pub fn connect(&self, prepare: impl Fn(Builder<'static>) -> zbus::Result<Builder<'static>>) -> Connection {
        let connect = async || prepare(Builder::address(self.address.as_str())?)?.build().await;
        eventually(|| self.runtime.block_on(connect()).map_err(|error| error.to_string()))
    }
}
