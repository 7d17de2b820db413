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
