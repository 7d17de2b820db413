-- The same text runs on SQLite and PostgreSQL. docs/hub-tables.md describes the tables.
-- Times are milliseconds since 1970, and 0 and 1 stand for false and true.

-- One row. Every change to the board takes its lock, so versions are committed in order.
-- It has a key since PostgreSQL will not update a replicated table without one.
CREATE TABLE clock (id BIGINT PRIMARY KEY, version BIGINT NOT NULL, access BIGINT NOT NULL);

INSERT INTO clock VALUES (1, 0, 0);

CREATE TABLE people (
    name       TEXT PRIMARY KEY,
    role       TEXT   NOT NULL,
    password   TEXT,
    created_at BIGINT NOT NULL,
    removed_at BIGINT
);

CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    hash       TEXT   NOT NULL UNIQUE,
    person     TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL,
    -- Only a browser's session has one.
    expires_at BIGINT
);

CREATE TABLE invitations (
    id         TEXT PRIMARY KEY,
    hash       TEXT   NOT NULL UNIQUE,
    purpose    TEXT   NOT NULL,
    role       TEXT   NOT NULL,
    person     TEXT,
    created_by TEXT   NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE attempts (subject TEXT PRIMARY KEY, count BIGINT NOT NULL, since BIGINT NOT NULL);

CREATE TABLE replicas (id TEXT PRIMARY KEY, seen_at BIGINT NOT NULL);

CREATE TABLE machines (
    id            TEXT PRIMARY KEY,
    name          TEXT   NOT NULL,
    owner         TEXT,
    installation  TEXT   NOT NULL UNIQUE,
    token         TEXT UNIQUE,
    sharing       TEXT   NOT NULL,
    checkouts     TEXT   NOT NULL,
    andon_version TEXT   NOT NULL,
    joined_at     BIGINT NOT NULL,
    left_at       BIGINT,
    -- Both are null while it is offline. Only the connection that `link` names may write its cards.
    replica       TEXT,
    link          TEXT,
    seen_at       BIGINT NOT NULL,
    audit_cursor  BIGINT NOT NULL,
    version       BIGINT NOT NULL
);

CREATE INDEX machines_by_version ON machines (version);

CREATE TABLE cards (
    id                 TEXT PRIMARY KEY,
    machine_id         TEXT   NOT NULL,
    local_id           TEXT   NOT NULL,
    title              TEXT   NOT NULL,
    repository         TEXT,
    branch             TEXT,
    column_name        TEXT   NOT NULL,
    reason             TEXT,
    model              TEXT,
    created_at         BIGINT NOT NULL,
    updated_at         BIGINT NOT NULL,
    input_tokens       BIGINT NOT NULL,
    output_tokens      BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    cache_read_tokens  BIGINT NOT NULL,
    cost_microdollars  BIGINT,
    assignee           TEXT,
    pinned             BIGINT NOT NULL DEFAULT 0,
    -- For a shared task: the machine that was asked to start it. For the card that it became: the task's id.
    started_on         TEXT,
    former_id          TEXT,
    -- Null once its machine has left, and its content is withdrawn.
    digest             TEXT,
    since              BIGINT NOT NULL,
    version            BIGINT NOT NULL,
    body               TEXT   NOT NULL,
    spent              TEXT   NOT NULL,
    UNIQUE (machine_id, local_id)
);

CREATE INDEX cards_by_version ON cards (version);
CREATE INDEX cards_by_former_id ON cards (former_id) WHERE former_id IS NOT NULL;
CREATE INDEX cards_in_archive ON cards (pinned, updated_at) WHERE column_name = 'archive';

CREATE TABLE removals (card_id TEXT PRIMARY KEY, version BIGINT NOT NULL, at BIGINT NOT NULL);

CREATE INDEX removals_by_version ON removals (version);

CREATE TABLE moves (
    card_id      TEXT   NOT NULL,
    at           BIGINT NOT NULL,
    column_name  TEXT   NOT NULL,
    reason       TEXT,
    waited_for   TEXT,
    waited_since BIGINT,
    watched      BIGINT NOT NULL,
    PRIMARY KEY (card_id, at, column_name)
);

CREATE INDEX moves_by_time ON moves (at);

CREATE TABLE comments (
    id      TEXT PRIMARY KEY,
    card_id TEXT   NOT NULL,
    author  TEXT   NOT NULL,
    at      BIGINT NOT NULL,
    text    TEXT   NOT NULL
);

CREATE INDEX comments_by_card ON comments (card_id, at);

CREATE TABLE commands (
    id          TEXT PRIMARY KEY,
    person      TEXT   NOT NULL,
    machine_id  TEXT   NOT NULL,
    card_id     TEXT   NOT NULL,
    action      TEXT   NOT NULL,
    state       TEXT   NOT NULL,
    created_at  BIGINT NOT NULL,
    finished_at BIGINT,
    receipt     TEXT
);

CREATE TABLE audit (
    seq           BIGINT PRIMARY KEY,
    id            TEXT   NOT NULL UNIQUE,
    at            BIGINT NOT NULL,
    kind          TEXT   NOT NULL,
    actor         TEXT   NOT NULL,
    origin        TEXT   NOT NULL,
    -- Null for what the hub itself recorded.
    machine_id    TEXT,
    card_id       TEXT,
    card_title    TEXT,
    summary       TEXT   NOT NULL,
    -- What `summary` becomes if the content is withdrawn.
    plain_summary TEXT   NOT NULL,
    input         TEXT   NOT NULL
);

CREATE INDEX audit_by_time ON audit (at, seq);
CREATE INDEX audit_by_card ON audit (card_id, at);
CREATE INDEX audit_with_content ON audit (machine_id) WHERE summary <> plain_summary OR input <> '{}';
