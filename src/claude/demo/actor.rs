//! One invented session, writing its transcript, its session file and, for a job, its state.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::asking::Asking;
use super::script::{Script, Step};
use super::{Hook, history};
use crate::board::Time;
use crate::board::ask::GateHold;

/// Between two steps of the past.
const PAST_PACE: Duration = Duration::from_secs(20);
const BEATS_AFTER_REFUSAL: u32 = 30;

pub struct Actor {
    root: PathBuf,
    script: Script,
    pid: usize,
    session: String,
    started_at: Time,
    now: Time,
    rows: usize,
    next_step: usize,
    beats_to_wait: u32,
    /// The id of the call that awaits its result, and that result.
    open_call: Option<(String, String)>,
    hook: Hook,
    asking: Option<Asking>,
}

impl Actor {
    pub fn enter(root: &Path, number: usize, script: Script, hook: Hook, now: Time) -> io::Result<Self> {
        let hex = format!("{:032x}", xxh3_128(script.title.as_bytes()));
        let session = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
        let age = Duration::from_mins(script.minutes_ago.into()) + PAST_PACE * script.past.len() as u32;
        let started_at = (now.timestamp() - age).into();
        let mut actor = Self {
            root: root.to_owned(),
            pid: 4000 + number,
            now: started_at,
            rows: 0,
            next_step: 0,
            beats_to_wait: number as u32 % 5,
            open_call: None,
            asking: None,
            hook,
            script,
            session,
            started_at,
        };
        if actor.script.past.is_empty() {
            actor.write_job("pending", "idle", None)?;
        } else {
            actor.append(&json!({"type": "ai-title", "aiTitle": actor.script.title}))?;
        }
        for step in actor.script.past.clone() {
            actor.now = actor.now + PAST_PACE;
            actor.play(step)?;
        }
        Ok(actor)
    }

    pub fn advance(&mut self, now: Time) -> io::Result<()> {
        if let Some(asking) = &self.asking {
            let Some(is_allowed) = asking.is_allowed() else { return Ok(()) };
            (self.asking, self.now, self.beats_to_wait) = (None, now, 0);
            if !is_allowed {
                return self.give_up();
            }
        }
        if self.beats_to_wait > 0 || self.script.repeat.is_empty() {
            self.beats_to_wait = self.beats_to_wait.saturating_sub(1);
            return Ok(());
        }
        let step = self.script.repeat[self.next_step].clone();
        (self.now, self.next_step, self.beats_to_wait) = (now, (self.next_step + 1) % self.script.repeat.len(), 3);
        self.play(step)
    }

    /// Ends the turn, and takes the script up again at its next prompt.
    fn give_up(&mut self) -> io::Result<()> {
        self.open_call.iter_mut().for_each(|(_, output)| *output = "The user refused this.".to_owned());
        let steps = &self.script.repeat;
        let mut ahead = (0..steps.len()).map(|offset| (self.next_step + offset) % steps.len());
        self.next_step = ahead.find(|index| matches!(steps[*index], Step::Prompt(_))).unwrap_or_default();
        self.beats_to_wait = BEATS_AFTER_REFUSAL;
        self.play(Step::Finish("Understood. I have left it as it is.".to_owned()))
    }

    fn play(&mut self, step: Step) -> io::Result<()> {
        if let Some((id, output)) = self.open_call.take_if(|_| !matches!(step, Step::Pause(_))) {
            self.user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))?;
        }
        let path = |file: &str| format!("{}/{file}", self.dir());
        let (mut gate, is_risky) = (None, matches!(step, Step::RiskyEdit(..)));
        let (call, output, needs) = match step {
            Step::Pause(beats) => {
                self.beats_to_wait = beats;
                return Ok(());
            }
            Step::Prompt(text) => return self.user(json!(text)).and_then(|()| self.set_status("busy", None)),
            Step::Think(text) => return self.assistant(json!({"type": "thinking", "thinking": text}), "tool_use"),
            Step::Say(text) => {
                return self
                    .assistant(json!({"type": "text", "text": text}), "tool_use")
                    .and_then(|()| self.set_status("busy", None));
            }
            Step::Finish(text) => {
                return self
                    .assistant(json!({"type": "text", "text": text}), "end_turn")
                    .and_then(|()| self.set_status("idle", None));
            }
            Step::RateLimit(text) => {
                let message =
                    json!({"id": self.fresh_id(), "model": "<synthetic>", "content": [{"type": "text", "text": text}]});
                self.row("assistant", json!({"message": message, "isApiErrorMessage": true, "error": "rate_limit"}))?;
                return self.set_status("idle", Some(format!("rate limited · {text}")));
            }
            Step::PullRequest(number) => {
                let url = format!("https://github.com/example/{}/pull/{number}", self.script.project);
                self.append(&json!({"type": "pr-link", "prUrl": url}))?;
                (("Bash", json!({"command": "gh pr create --fill"})), url, None)
            }
            Step::Close => return fs::remove_file(self.session_file()),
            Step::Bash(command, output) => (("Bash", json!({"command": command})), output, None),
            Step::Risky(command, output) => {
                (("Bash", json!({"command": command})), output, Some(format!("approve Bash: {command}")))
            }
            Step::Gated(name, why, command, output) => {
                gate = Some(GateHold { name, why });
                (("Bash", json!({"command": command})), output, Some(format!("approve Bash: {command}")))
            }
            Step::Read(file) => (("Read", json!({"file_path": path(&file)})), "Read 214 lines".to_owned(), None),
            Step::Edit(file, old, new) | Step::RiskyEdit(file, old, new) => {
                let input = json!({"file_path": path(&file), "old_string": old, "new_string": new});
                (
                    ("Edit", input),
                    format!("The file {file} has been updated."),
                    is_risky.then(|| "approve Edit".to_owned()),
                )
            }
            Step::Ask(question, answers) => {
                let options: Vec<Value> = answers.iter().map(|label| json!({"label": label})).collect();
                let input = json!({"questions": [{"question": question, "options": options}]});
                (
                    ("AskUserQuestion", input),
                    answers.first().cloned().unwrap_or_default(),
                    Some(format!("answer: {question}")),
                )
            }
            Step::Plan(plan) => (
                ("ExitPlanMode", json!({"plan": plan})),
                "The plan was approved.".to_owned(),
                Some("approve the plan".to_owned()),
            ),
            Step::Tasks(done, tasks) => {
                let status =
                    |index: usize| ["completed", "in_progress", "pending"][(index.cmp(&done) as isize + 1) as usize];
                let todos: Vec<Value> = tasks
                    .iter()
                    .enumerate()
                    .map(|(index, task)| json!({"content": task, "status": status(index)}))
                    .collect();
                (("TodoWrite", json!({"todos": todos})), "The list was updated.".to_owned(), None)
            }
        };
        let id = self.fresh_id();
        self.assistant(json!({"type": "tool_use", "id": id, "name": call.0, "input": call.1}), "tool_use")?;
        self.open_call = Some((id, output));
        let asks = needs.is_some();
        self.set_status(if asks { "waiting" } else { "busy" }, needs)?;
        if asks && !self.script.remote {
            let request =
                json!({"session_id": self.session, "cwd": self.dir(), "tool_name": call.0, "tool_input": call.1});
            self.asking = Some(Asking::begin(&self.hook, request, gate, self.pid as u32, self.now)?);
        }
        Ok(())
    }

    fn dir(&self) -> String {
        let project = format!("/home/dev/{}", self.script.project);
        self.script.worktree.as_ref().map_or(project.clone(), |name| format!("{project}/.claude/worktrees/{name}"))
    }

    fn session_file(&self) -> PathBuf {
        self.root.join(format!("sessions/{}.json", self.pid))
    }

    fn fresh_id(&mut self) -> String {
        self.rows += 1;
        format!("{}-{}", self.pid, self.rows)
    }

    fn user(&mut self, content: Value) -> io::Result<()> {
        self.row("user", json!({"message": {"role": "user", "content": content}}))
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> io::Result<()> {
        let (model, usage) = history::request(self.pid, self.rows, block.to_string().len());
        let message = json!({"id": self.fresh_id(), "model": model, "content": [block], "stop_reason": stop_reason, "usage": usage});
        self.row("assistant", json!({"message": message}))
    }

    fn row(&mut self, kind: &str, mut row: Value) -> io::Result<()> {
        let branch = self.script.worktree.clone().unwrap_or_else(|| "main".to_owned());
        let head = [
            ("type", kind.to_owned()),
            ("uuid", self.fresh_id()),
            ("sessionId", self.session.clone()),
            ("cwd", self.dir()),
            ("gitBranch", branch),
            ("timestamp", self.now.to_string()),
        ];
        head.into_iter().for_each(|(name, value)| row[name] = value.into());
        self.append(&row)
    }

    fn append(&self, record: &Value) -> io::Result<()> {
        let folder = self.root.join("projects").join(&self.script.project);
        fs::create_dir_all(&folder)?;
        let mut file =
            File::options().create(true).append(true).open(folder.join(format!("{}.jsonl", self.session)))?;
        file.write_all(format!("{record}\n").as_bytes())
    }

    fn set_status(&self, status: &str, needs: Option<String>) -> io::Result<()> {
        if self.script.remote {
            return match (status, needs) {
                (_, Some(needs)) => self.write_job("working", "blocked", Some(needs)),
                ("idle", _) => self.write_job("done", "idle", None),
                _ => self.write_job("working", "active", None),
            };
        }
        let waiting_for =
            needs.map(|needs| if needs.starts_with("answer") { "input needed" } else { "permission prompt" });
        let file = json!({"pid": self.pid, "procStart": "1", "sessionId": self.session, "cwd": self.dir(), "kind": "interactive",
            "startedAt": self.started_at.millis(), "status": status, "waitingFor": waiting_for, "statusUpdatedAt": self.now.millis()});
        replace(&self.session_file(), &file)
    }

    fn write_job(&self, state: &str, tempo: &str, needs: Option<String>) -> io::Result<()> {
        let file = json!({"state": state, "tempo": tempo, "needs": needs, "name": self.script.title, "sessionId": self.session,
            "cwd": self.dir(), "createdAt": self.started_at, "updatedAt": self.now});
        replace(&self.root.join("jobs").join(&self.session[..8]).join("state.json"), &file)
    }
}

fn replace(path: &Path, content: &Value) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let draft = path.with_extension("draft");
    fs::write(&draft, content.to_string())?;
    fs::rename(draft, path)
}
