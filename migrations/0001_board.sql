-- `links` and `choices` are JSON that must stay readable in every release.
-- `view` is JSON that is worked out again from the evidence, and may be dropped.
CREATE TABLE cards (
    id         TEXT PRIMARY KEY,
    machine    TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    links      TEXT    NOT NULL,
    choices    TEXT    NOT NULL,
    view       TEXT    NOT NULL
) STRICT;

CREATE TABLE timeline (
    id      INTEGER PRIMARY KEY,
    card_id TEXT NOT NULL,
    entry   TEXT NOT NULL
) STRICT;

CREATE INDEX timeline_by_card ON timeline (card_id, id);

-- Machines whose very first scan is over. What that scan finds is not unread.
CREATE TABLE scanned_machines (name TEXT PRIMARY KEY) STRICT;

-- Requests that were carried out, so that a retry is harmless.
CREATE TABLE requests (
    id      TEXT PRIMARY KEY,
    card_id TEXT    NOT NULL,
    at      INTEGER NOT NULL
) STRICT;

CREATE INDEX requests_by_time ON requests (at);

-- One row: the number of the last change.
CREATE TABLE sequence (seq INTEGER NOT NULL) STRICT;

INSERT INTO sequence VALUES (0);

-- `input` is JSON. It comes last, so that the other columns can be read without it.
CREATE TABLE audit (
    seq        INTEGER PRIMARY KEY,
    id         TEXT    NOT NULL UNIQUE,
    at         INTEGER NOT NULL,
    kind       TEXT    NOT NULL,
    actor      TEXT    NOT NULL,
    origin     TEXT    NOT NULL,
    card_id    TEXT,
    card_title TEXT,
    -- Only while the event's session has no card yet.
    session_id TEXT,
    summary    TEXT    NOT NULL,
    input      TEXT    NOT NULL
) STRICT;

CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_card ON audit (card_id, at);
CREATE INDEX audit_by_session ON audit (session_id) WHERE session_id IS NOT NULL;

-- Who queued each prompt that has not gone out, and who last changed its text.
CREATE TABLE prompt_authors (
    card_id     TEXT    NOT NULL,
    prompt_id   TEXT    NOT NULL,
    queued_at   INTEGER NOT NULL,
    actor       TEXT    NOT NULL,
    origin      TEXT    NOT NULL,
    edited_by   TEXT,
    edited_from TEXT,
    text        TEXT    NOT NULL,
    PRIMARY KEY (card_id, prompt_id, queued_at)
) STRICT;

-- What keeps a forgotten card from coming back. `tombstone` is JSON of ids and hashes, never of text, and must stay
-- readable in every release. `erased` becomes 1 once all else that was held of the card is gone.
CREATE TABLE forgotten (
    id        INTEGER PRIMARY KEY,
    tombstone TEXT    NOT NULL,
    erased    INTEGER NOT NULL DEFAULT 0
) STRICT;

-- One row, by which an import knows a file that this very board exported.
CREATE TABLE identity (id TEXT NOT NULL) STRICT;

INSERT INTO identity VALUES (lower(hex(randomblob(16))));

-- Hashes of the settings that imports have brought, so that one which a person took out again stays out.
CREATE TABLE imported_settings (hash TEXT PRIMARY KEY) STRICT;
