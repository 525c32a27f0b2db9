-- Version 1. Libraries must open for ever: a change needs a new version, and a step up from this one.
BEGIN;

CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL DEFAULT '',
    added REAL NOT NULL,
    -- waiting, working, done, failed or cancelled; 'absent' while its folder is filled or emptied
    state TEXT NOT NULL DEFAULT 'absent',
    note TEXT,
    duration REAL,
    people TEXT NOT NULL DEFAULT '{}',  -- JSON: when each named speaker first talks
    revision INTEGER NOT NULL DEFAULT 0,
    last_save TEXT,
    upload TEXT,  -- the original's file name in the recording's folder
    task TEXT,  -- JSON: the work that is left
    queued REAL,
    attempts INTEGER NOT NULL DEFAULT 0,
    frame TEXT  -- a JSON result, without turns and words
);

-- Speakers, turns, paragraphs and undo steps, each as the JSON that the editor holds.
CREATE TABLE items (
    number INTEGER PRIMARY KEY,
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    list TEXT NOT NULL,
    id TEXT NOT NULL,
    rank REAL NOT NULL,
    speaker TEXT,
    value TEXT NOT NULL,
    UNIQUE (recording, list, id)
);

-- A row for each paragraph, under its item's number.
CREATE VIRTUAL TABLE paragraph_text USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');

CREATE TRIGGER forget_text AFTER DELETE ON items WHEN old.list = 'paragraphs' BEGIN
    DELETE FROM paragraph_text WHERE rowid = old.number;
END;

PRAGMA user_version = 1;
COMMIT;
