//! The documented way to remove andon leaves nothing of it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Machine, Server, find_program, repository};

fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read =
        |path: PathBuf| if path.is_dir() { files_in(&path) } else { vec![(path.clone(), fs::read(path).unwrap())] };
    paths.into_iter().flat_map(read).collect()
}

#[test]
fn after_the_documented_lines_the_home_is_as_it_was() {
    let machine = Machine::new();
    let home = machine.root.join("home");
    let settings = home.join(".claude/settings.json");
    crate::support::Session::new(&home.join(".claude"), "s", "/shop").turn("Go");
    fs::write(settings, "{\n\t\"model\": \"opus\"\n}").unwrap();
    for program in [PathBuf::from(env!("CARGO_BIN_EXE_andon")), find_program("rm").unwrap()] {
        std::os::unix::fs::symlink(&program, machine.root.join("bin").join(program.file_name().unwrap())).unwrap();
    }
    let shell = |script: &str| {
        let mut shell = machine.program("/bin/sh");
        shell.env_remove("ANDON_HOME").env_remove("CLAUDE_CONFIG_DIR").env("HOME", &home).args(["-c", script]);
        shell
    };
    let before = files_in(&home);

    let data =
        home.join(if cfg!(target_os = "macos") { "Library/Application Support/andon" } else { ".local/share/andon" });
    let serve = shell("exec andon serve --port=0 --no-open");
    let _server = Server::logging_to(serve, &data.join("server.json"), machine.root.join("log"));
    let set_up = "set -e; andon hooks install; andon gate add pushes; andon pin s; andon index; andon history --sync; \
        andon man --dir ~/.local/share/man/man1";
    assert!(shell(set_up).output().unwrap().status.success());

    let page = fs::read_to_string(repository().join("docs/install.md")).unwrap();
    let lines = page.split_once("## Removing").unwrap().1.split("```").nth(1).unwrap();
    shell(lines.strip_prefix("sh").unwrap()).output().unwrap();
    let left: Vec<_> =
        files_in(&home).into_iter().filter(|file| !before.contains(file)).map(|(path, _)| path).collect();
    assert!(left.is_empty() && files_in(&home) == before, "{left:#?}");
}
