use serde_json::json;

use super::desk::Desk;
use super::viewer::Viewer;
use crate::support::{check, eventually, find_program, lacks, write_program};

const CLAUDE: &str = "s/terminals/claude";
const SHOWS_KEYS: &str = r"printf '\033[38;2;1;2;3m日本語\033[m\n'; stty raw -echo; echo ready; exec cat -v";

#[test]
fn viewers_share_a_persons_pane_and_leave_their_tmux_as_it_was() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(SHOWS_KEYS);
    // The person is in another pane, of another window.
    desk.tmux("own", &["split-window", "-t", "mine", ";", "new-window", "-t", "mine"]);
    let settings = || {
        let focus = desk.tmux("own", &["list-panes", "-s", "-t", "mine", "-F", "#{window_active}#{pane_active}"]);
        let scopes =
            ["-s", "-g", "-gw", "-tmine", "-wt%0"].map(|scope| desk.tmux("own", &["show-options", "-H", scope]));
        (focus, scopes, desk.tmux("own", &["list-keys"]))
    };
    let before = settings();
    let mut server = desk.serve();

    let (mut first, mut second) = (Viewer::open(&server, CLAUDE), Viewer::open(&server, CLAUDE));
    for viewer in [&mut first, &mut second] {
        for text in ["ready", "38;2;1;2;3m", "日本語"] {
            viewer.sees(text);
        }
    }
    // tmux's prefix key, and Escape as the page spells it.
    first.press("one\x02d\x1b[27;1u");
    desk.wait_for_screen(&[], "one^Bd^[");
    second.sees("one");
    drop(second);
    first.say(json!({"type": "resize", "columns": 61, "rows": 4_000_000}));
    desk.wait_for_tmux("own", &["display", "-p", "-t", &desk.pane, "#{window_width}x#{window_height}"], "61x500");

    // Typing after a scroll reaches the program.
    first.press("\x1b[<64;2;2M");
    desk.wait_for_tmux("own", &["display", "-p", "-t", &desk.pane, "#{pane_in_mode}"], "1");
    first.press("two");
    desk.wait_for_screen(&[], "^[two");
    desk.tmux("own", &["select-pane", "-t", "%1"]);
    assert_eq!(settings(), before);

    first.press("\x1b[15~");
    desk.wait_for_tmux("own", &["display", "-p", "-t", "mine", "#{session_windows}"], "3");
    server.process.kill();
    desk.wait_for_sessions("mine");
    assert_eq!(desk.tmux("own", &["display", "-p", "-t", "mine", "#{session_windows}"]), "3");
    desk.wait_for_screen(&[], "^[two");
}

#[test]
fn a_viewer_is_never_a_cards_terminal_and_never_keeps_a_closed_window_alive() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(SHOWS_KEYS);
    desk.tmux("own", &["new", "-d", "-s", "other"]);
    let server = desk.serve();
    let mut viewer = Viewer::open(&server, CLAUDE);
    viewer.sees("ready");
    // An engine that first looks while the viewer is there.
    let mut list = desk.machine.andon(&["list", "--json"]);
    let cards = list.env("ANDON_HOME", desk.machine.root.join("second")).output().unwrap().stdout;
    check(&serde_json::from_slice(&cards).unwrap(), json!([{"terminals": ["mine:@0.%0"]}]));

    desk.tmux("own", &["kill-session", "-t", "mine"]);
    assert_eq!(viewer.ending(), json!({"type": "ended"}));
    desk.wait_for_sessions("other");
    server.wait_for_card("s", json!({"live": false}));
    check(&Viewer::open(&server, CLAUDE).ending(), json!({"error": {"message": "Its session is not running"}}));
}

/// Or tmux's server can die. That is rare, so this checks the order of things, with a client that never gets started.
#[test]
fn a_starting_client_is_ended_and_tmux_has_answered_before_its_pty_closes() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(SHOWS_KEYS);
    let script = format!(
        r#"case "$*" in
            *new-session*) echo $$ "$(command -p tty)" > ~/client; echo starting; read -r key; exit ;;
            *list-panes*) [ -s ~/client ] && read -r id pty < ~/client && ! kill -0 "$id" 2> /dev/null &&
                [ -e "$pty" ] && : > ~/asked ;;
        esac
        exec {} "$@""#,
        find_program("tmux").unwrap().display()
    );
    let tmux = desk.machine.root.join("bin/tmux");
    std::fs::remove_file(&tmux).unwrap();
    write_program(&tmux, &script);
    let server = desk.serve();
    Viewer::open(&server, CLAUDE).sees("starting");
    let asked = desk.machine.root.join("asked");
    eventually(|| asked.exists().then_some(()).ok_or("the pty closed first".to_owned()));
}

#[test]
fn the_socket_refuses_strangers_and_what_is_past_its_limits() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new(SHOWS_KEYS);
    let server = desk.serve();
    let bearer = format!("Bearer {}", server.token);
    let refusal = |headers: &[(&'static str, &str)]| Viewer::connect(&server, CLAUDE, headers).err().unwrap();
    assert!(refusal(&[]).contains("401"));
    assert!(refusal(&[("Authorization", "Bearer wrong")]).contains("401"));
    for origin in ["https://example.com", "http://127.0.0.1:1", "null"] {
        assert!(refusal(&[("Authorization", &bearer), ("Origin", origin)]).contains("403"), "{origin}");
    }
    desk.wait_for_sessions("mine");

    for name in ["shell-1", "mine", "job", "shell-", "%250"] {
        let ending = Viewer::open(&server, &format!("s/terminals/{name}")).ending();
        check(&ending, json!({"type": "failed", "error": {"kind": "not_found"}}));
    }
    let mut viewer = Viewer::open(&server, CLAUDE);
    viewer.say(json!({"type": "resize", "columns": -1}));
    check(&viewer.ending(), json!({"error": {"kind": "invalid"}}));
    let mut viewer = Viewer::open(&server, CLAUDE);
    viewer.press(&"x".repeat((64 << 10) + 1));
    desk.wait_for_sessions("mine");
    assert!(!desk.wait_for_screen(&[], "ready").contains('x'));

    let mut viewers: Vec<Viewer> = (0..32).map(|_| Viewer::open(&server, CLAUDE)).collect();
    viewers.iter_mut().for_each(|viewer| viewer.sees("ready"));
    check(&Viewer::open(&server, CLAUDE).ending(), json!({"error": {"message": "32 terminals are being watched"}}));
    drop(viewers);
    desk.wait_for_sessions("mine");
    Viewer::open(&server, CLAUDE).sees("ready");
}

#[test]
fn a_viewer_that_does_not_draw_holds_up_nobody_and_then_catches_up() {
    if lacks(&["tmux"]) {
        return;
    }
    let desk = Desk::new("trap : INT; echo ready; read _; seq 1000000000; echo calm; exec cat");
    let server = desk.serve();
    let (mut slow, mut quick) = (Viewer::open(&server, CLAUDE), Viewer::open(&server, CLAUDE));
    slow.acks = false;
    slow.sees("ready");
    quick.sees("ready");
    quick.press("\r");
    while quick.received < 600 << 10 {
        assert_eq!(quick.read(), None);
    }
    // Its keys still get through.
    slow.press("\x03");
    quick.sees("calm");

    slow.say(json!({"type": "ack", "bytes": 128 << 10}));
    slow.acks = true;
    slow.sees("calm");
    assert!(slow.received < 400 << 10, "it was sent {} bytes of {}", slow.received, quick.received);
}
