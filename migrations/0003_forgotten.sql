-- What keeps a forgotten card from coming back. `tombstone` is JSON of ids and hashes, never of text, and must stay
-- readable in every release. `erased` becomes 1 once all else that was held of the card is gone.
CREATE TABLE forgotten (
    id        INTEGER PRIMARY KEY,
    tombstone TEXT    NOT NULL,
    erased    INTEGER NOT NULL DEFAULT 0
) STRICT;
