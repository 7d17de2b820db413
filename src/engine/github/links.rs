//! A person links a pull request to a card, or takes one off it.

use std::path::Path;

use super::gateway::Asker;
use super::{remotes, standing};
use crate::api::backend::PullRequestLinks;
use crate::api::wire;
use crate::api::wire::pull_requests::PullRequestName;
use crate::board::github::{Name, PullRequest, Repo};
use crate::board::{Card, CardAction, Request, Step};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};

#[async_trait::async_trait]
impl PullRequestLinks for Handle {
    async fn link_pull_request(&self, card: String, name: PullRequestName, request: Request) -> Result<wire::Card> {
        let card = self.permit(card, CardAction::LinkPullRequest).await?;
        let name = Name::parse(&name.which)?;
        let repo = repo_of(self, &card, &name).await?;
        // While GitHub cannot be asked, the person is believed.
        let pull_request = match standing::read_one(self, Asker::Person, &repo, name.number).await {
            Err(error) if error.kind == ErrorKind::NotFound => {
                return Err(Error { hint: "Check its number and its repository.".to_owned(), ..error });
            }
            Err(_) => PullRequest::of(&repo, name.number),
            Ok(read) => PullRequest::of(&repo, name.number).updated(read),
        };
        self.step(&card.id, Step::LinkedPullRequest(pull_request), Some(request)).await?;
        self.show(&card.id).await
    }

    async fn dismiss_pull_request(&self, card: String, name: PullRequestName, request: Request) -> Result<wire::Card> {
        let card = self.find(card).await?;
        self.step(&card.id, Step::DismissedPullRequest(name.which), Some(request)).await?;
        self.show(&card.id).await
    }
}

/// What the name leaves out is as in the card's own repository.
async fn repo_of(handle: &Handle, card: &Card, name: &Name) -> Result<Repo> {
    let own = async {
        let project = card.links.project.as_deref().filter(|_| !card.facts.mounted && name.host.is_none())?;
        Some(remotes::checkout(handle, Asker::Person, Path::new(project)).await.map(|checkout| checkout.base().clone()))
    };
    let unknown = |why: String| Error::new(ErrorKind::Invalid, why, "Give the pull request's whole address.");
    let nowhere = || unknown("The card's repository on GitHub is not known".to_owned());
    match (&name.repo, own.await) {
        (Some(repo), own) => {
            let own = own.and_then(Result::ok);
            Repo::new(name.host.as_deref().or(own.as_ref().map(Repo::host)).unwrap_or("github.com"), repo)
                .ok_or_else(nowhere)
        }
        (None, Some(own)) => own.map_err(|error| Error {
            hint: format!("{} Or give the pull request's whole address.", error.hint),
            ..error
        }),
        (None, None) => Err(nowhere()),
    }
}
