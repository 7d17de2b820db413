//! Tells the rule that notices a change of subject what it needs to hear.

use super::Digest;
use crate::board::Time;
use crate::claude::fields::{self, Object};
use crate::claude::transcript::prompt;

impl Digest {
    /// Must come before the turn hears of the prompt, and forgets the last reply.
    pub(super) fn hear_prompt(&mut self, text: &str, at: Time) {
        let Some(typed) = prompt::typed(text) else { return };
        let (turn, subjects) = (&self.turn, self.subjects.get_or_insert_default());
        let pause = turn.progressed_at().map(|last| at.since(last)).unwrap_or_default();
        subjects.prompted(typed, at, pause, || turn.last_said());
    }

    pub(super) fn hear_title(&mut self, title: &str) {
        self.subjects.get_or_insert_default().planned(title, self.active_at.unwrap_or_default());
    }

    pub(super) fn hear_call(&mut self, tool: &str, input: &str, at: Time) {
        let Some(subjects) = &mut self.subjects else { return };
        let field = |name| Some(fields::text(Object::parse(input)?.raw(name)?)?.into_owned());
        match tool {
            "ExitPlanMode" => field("plan").iter().for_each(|plan| subjects.planned(plan, at)),
            "TaskCreate" => field("subject").iter().for_each(|task| subjects.listed_tasks(task, Some(task))),
            "TodoWrite" => {
                // Each task's text lies between the quotes that follow its key.
                let tasks = input.split("\"content\":").skip(1).filter_map(|rest| rest.split('"').nth(1));
                let leading = self.todos.as_ref().and_then(|todos| todos.current.as_deref());
                subjects.listed_tasks(&tasks.collect::<Vec<_>>().join("\n"), leading);
            }
            _ => {}
        }
    }
}
