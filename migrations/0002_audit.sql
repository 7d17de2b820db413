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

INSERT OR IGNORE INTO prompt_authors (card_id, prompt_id, queued_at, actor, origin, text)
SELECT cards.id, value ->> 'id', round(unixepoch(value ->> 'queued_at', 'subsec') * 1000), 'unknown', 'unknown', value ->> 'text'
FROM cards, json_each(cards.choices, '$.queue.prompts')
WHERE json_valid(cards.choices);
