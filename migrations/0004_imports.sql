-- One row, by which an import knows a file that this very board exported.
CREATE TABLE identity (id TEXT NOT NULL) STRICT;

INSERT INTO identity VALUES (lower(hex(randomblob(16))));

-- Hashes of the settings that imports have brought, so that one which a person took out again stays out.
CREATE TABLE imported_settings (hash TEXT PRIMARY KEY) STRICT;
