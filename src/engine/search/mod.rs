//! Keeps the search index in step with the board, and answers from it.

mod results;
mod upkeep;
mod wanted;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use tokio::sync::{OnceCell, mpsc, oneshot};

use self::upkeep::Message;
use super::followers::SessionKey;
use super::{Handle, aside, refusal};
use crate::api::backend::Search;
use crate::api::wire::search::{IndexRequest, IndexStatus, SearchQuery, SearchResult};
use crate::board::CardId;
use crate::error::{Error, ErrorKind, Result};
use crate::search::{Index, Unit};

/// A command that does not search never opens the index.
#[derive(Default)]
pub(super) struct Searching {
    index: OnceCell<Arc<Index>>,
    upkeep: OnceLock<mpsc::UnboundedSender<Message>>,
}

/// A server indexes without being asked.
pub(super) fn attend(handle: &Handle) {
    handle.upkeep();
}

/// Returns once no file of the index holds a word of the card or its sessions.
pub(super) async fn erase(handle: &Handle, card: &CardId, sessions: &[SessionKey]) -> Result<()> {
    let machines: Vec<String> =
        handle.read(|engine| engine.state.settings().machines.keys().cloned().collect()).await?;
    let of_card = machines.iter().map(|machine| Unit::card(machine, card.as_str()));
    let units: Vec<Unit> = sessions.iter().map(|(machine, id)| Unit::session(machine, id)).chain(of_card).collect();
    let index = handle.index().await?;
    let erased = aside(move || index.erase(&units).map_err(|cause| Error::file("change", index.dir(), cause))).await;
    handle.note_use_of_index();
    erased
}

impl Handle {
    async fn index(&self) -> Result<Arc<Index>> {
        let open = || async {
            self.read(|engine| engine.options.lock.as_ref().map(drop)).await?.ok_or_else(refusal::read_only)?;
            let dir = self.places.cache_dir.join("search");
            aside(move || Index::open(dir.clone()).map(Arc::new).map_err(|cause| Error::file("open", &dir, cause)))
                .await
        };
        self.search.index.get_or_try_init(open).await.cloned()
    }

    fn upkeep(&self) -> &mpsc::UnboundedSender<Message> {
        self.search.upkeep.get_or_init(|| {
            let (sender, inbox) = mpsc::unbounded_channel();
            tokio::spawn(upkeep::run(self.clone(), inbox));
            sender
        })
    }

    fn note_use_of_index(&self) {
        self.search.upkeep.get().inspect(|upkeep| _ = upkeep.send(Message::Used));
    }

    async fn ask_upkeep(&self, request: Option<IndexRequest>) -> Result<IndexStatus> {
        let (reply, answer) = oneshot::channel();
        _ = self.upkeep().send(Message::Asked { request, reply });
        answer.await.map_err(|_| Error::new(ErrorKind::Unavailable, "Indexing has stopped", "Start andon again."))?
    }
}

#[async_trait]
impl Search for Handle {
    async fn search(&self, query: SearchQuery) -> Result<Vec<SearchResult>> {
        let results = results::find(self, query).await;
        self.note_use_of_index();
        results
    }

    async fn index_status(&self) -> Result<IndexStatus> {
        self.ask_upkeep(None).await
    }

    async fn start_index(&self, request: IndexRequest) -> Result<IndexStatus> {
        self.ask_upkeep(Some(request)).await
    }
}
