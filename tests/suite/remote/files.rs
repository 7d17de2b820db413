//! Whatever happens to a command, the link or the server's folder, no file is lost.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::stage::{BEHIND, PROJECT, Shell, Sshd, start_card, wait_for_end, wait_for_file, with_ssh};
use crate::support::rig::{andon_fails, run};

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(PROJECT).join(name)).unwrap_or_default()
}

fn write(folder: &str, name: &str, text: &str) {
    let path = Path::new(folder).join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn output_status_and_files_come_through_for_two_cards_and_a_cut_link_runs_nothing_twice() {
    with_ssh(|rig| {
        write(PROJECT, "build/tracked.sh", "tracked");
        run("git", &["add", "."]);
        let sshd = Sshd::set_up(&["--offline=fail", "--ignore=*.log"]);
        let [one, two] = [&[][..], &["--worktree"]].map(|flags| Shell::of(rig, &start_card(rig, flags)));

        assert_eq!(one.says("cat build/tracked.sh; echo é >\"it's a \\\"file\\\" \\$x\"; touch a.log"), "tracked");
        assert_eq!((read("it's a \"file\" $x"), Path::new(PROJECT).join("a.log").exists()), ("é\n".into(), false));
        assert_eq!(one.says("cat <<'EOF'\n$a 'b'\nEOF\nprintf 'x\\0y' >&2"), "$a 'b'\nx\0y");
        for (command, status) in [("exit 255", 255), ("nonesuch", 127), ("if", 2), ("sh -c 'kill -9 $$'", 137)] {
            let output = one.output(command);
            assert_eq!((output.status.code(), &*output.stderr), (Some(status), &b""[..]), "{command}");
        }
        assert_eq!(one.output("head -c 100000000 /dev/zero").stdout.len(), 100_000_000);
        // It returns though its child has the output open, and that child lives on.
        one.says("(until [ -e go ]; do echo waiting; sleep 0.05; done; echo done > late) &");
        one.says("touch go; until [ -s late ]; do sleep 0.05; done");
        std::thread::scope(|scope| {
            for (shell, letter) in [(&one, 'a'), (&two, 'b')] {
                scope.spawn(move || {
                    for round in 0..4 {
                        fs::write(shell.dir.join("in"), format!("{letter}{round}")).unwrap();
                        assert_eq!(shell.says("tee out < in"), format!("{letter}{round}"));
                        assert_eq!(fs::read_to_string(shell.dir.join("out")).unwrap(), format!("{letter}{round}"));
                    }
                });
            }
        });

        let running = one
            .command(
                "echo $BASHPID >> runs; until [ -e pushed ]; do sleep 0.05; done; cp pushed seen; tail -f /dev/null",
            )
            .spawn();
        let pid = wait_for_file(Path::new(PROJECT).join("runs"));
        write(PROJECT, "pushed", "meanwhile");
        assert_eq!(wait_for_file(Path::new(PROJECT).join("seen")), "meanwhile");
        sshd.cut();
        let output = running.unwrap().wait_with_output().unwrap();
        assert!(output.status.code() == Some(255) && String::from_utf8_lossy(&output.stderr).contains("not run again"));
        wait_for_end(&pid);
        sshd.cut();
        assert_eq!(one.says("cat runs"), pid);

        sshd.stop();
        let output = one.output("touch never");
        assert!(output.status.code() == Some(255) && String::from_utf8_lossy(&output.stderr).contains("was not run"));
        assert!(!Path::new(PROJECT).join("never").exists());
        assert!(andon_fails(&["remote", "check"]).contains("Connection refused"));
        let _sshd = Sshd::start();
        fs::remove_file("/home/dev/.ssh/known_hosts").unwrap();
        assert!(andon_fails(&["remote", "check", "box"]).contains("check the key"));
        assert_eq!(one.output("true").status.code(), Some(255));
    });
}

#[test]
fn no_change_is_missed_or_kept_quiet_and_a_nested_repository_outlasts_its_folder() {
    with_ssh(|rig| {
        (0..9).for_each(|number| write(PROJECT, &format!("{number}.txt"), "x"));
        let _sshd = Sshd::set_up(&["--ignore=*.secret"]);
        let shell = Shell::of(rig, &start_card(rig, &[]));
        let here = |script: &str| run("sh", &["-ec", script]);
        shell.says("echo made > generated");
        here("rm generated");
        shell.says("test ! -e generated");
        for version in ["1", "2"] {
            here(&format!("echo {version} > cfg; touch -d 2020-01-01 cfg"));
            assert_eq!(shell.says("cat cfg").trim(), version);
        }

        here("git init -q 'vendor/l[i]b'; echo a > 'vendor/l[i]b/a'; echo s > secret; chmod 0 secret");
        let said = shell.says("mv vendor moved");
        assert!(said.contains("secret (") && said.contains("vendor (it holds files that"), "{said}");
        here("test -d 'vendor/l[i]b/.git'; test ! -e 'vendor/l[i]b/a'; test -f 'moved/l[i]b/a'; echo b > vendor/b");
        assert_eq!(shell.says("cat vendor/b").trim(), "b");

        here("mkdir -p keys/old; touch keys/old/a.secret keys/b");
        shell.says("mv keys renamed");
        here("test -f keys/old/a.secret; test ! -e keys/b; test -f renamed/b");
        shell.says("mkdir -p fixed/in; touch fixed/in/x; chmod 555 fixed/in fixed");
        assert_eq!(shell.says("chmod -R u+w fixed; rm -r fixed"), "");
        shell.says("echo last > last; rm -r ~/.cache");
        here("test ! -e fixed; test -f last");

        run("chmod", &["a-w", BEHIND]);
        write(PROJECT, "0.txt", "edited");
        let said = shell.says("cat 0.txt");
        assert!(said.contains("Permission denied") && said.ends_with("again.\nedited"), "{said}");
    });
}

#[test]
fn a_wiped_or_replaced_folder_deletes_nothing_and_a_conflict_keeps_both() {
    with_ssh(|rig| {
        let names = ["notes.txt", "src/a.txt", "src/b.txt", "old/c.txt"];
        names.iter().for_each(|name| write(PROJECT, name, name));
        let _sshd = Sshd::set_up(&[]);
        let card = start_card(rig, &[]);
        let shell = Shell::of(rig, &card);
        run("cp", &["-a", BEHIND, "/home/dev/server/backup"]);
        write(PROJECT, "new.txt", "new.txt");
        shell.says("true");

        let is_whole = || names.iter().chain(&["new.txt"]).for_each(|name| assert_eq!(read(name), *name));
        for harm in [
            r#"rm -r "$0""#,
            r#"cd "$0" && rm -r ./* && mkdir src target && touch stray"#,
            r#"rm -r "$0" && cp -a /home/dev/server/backup "$0""#,
        ] {
            run("sh", &["-c", harm, BEHIND]);
            let said = shell.says("cat new.txt");
            assert!(said.contains("emptied or replaced") && said.ends_with("new.txt"), "{harm}: {said}");
            is_whole();
        }
        assert!(shell.says("rm -r ./*; touch fresh").contains("emptied or replaced"));
        is_whole();

        assert_eq!(shell.says("rm -r old"), "");
        assert!(!Path::new(PROJECT).join("old").exists());
        assert_eq!(run("sh", &["-c", "cat /tmp/andon/remotes/*/unison/backup/old/c.txt"]), "old/c.txt");

        write(PROJECT, "notes.txt", "mine");
        write(BEHIND, "notes.txt", "theirs");
        assert!(shell.says("true").contains("Both versions are kept"));
        let shown = rig.server.wait_for_card(&card, json!({"remote": {"sync": {"conflicts": [first_copy()]}}}));
        let copy = shown["remote"]["sync"]["conflicts"][0].as_str().unwrap();
        assert_eq!([read("notes.txt"), read(copy)], ["mine", "theirs"]);
        fs::remove_file(Path::new(PROJECT).join(copy)).unwrap();
        rig.server.wait_for_card(&card, json!({"remote": {"sync": {"conflicts": []}}}));
    });
}

fn first_copy() -> String {
    let mut names = fs::read_dir(PROJECT).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.find(|name| name.starts_with("notes (conflict")).unwrap()
}
