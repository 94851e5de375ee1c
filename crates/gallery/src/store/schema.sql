-- Two programs may start the same gallery at once, hence IF NOT EXISTS.

CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name BLOB NOT NULL, -- an absolute path, or a description of a live run
    stamp TEXT, -- the file's size and time of change; NULL for a live run
    complete INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS sources_by_name ON sources (name);

CREATE TABLE IF NOT EXISTS faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so an old number cannot name a new face
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    time REAL, -- seconds into a video; NULL in a photo
    cx REAL NOT NULL,
    cy REAL NOT NULL,
    size REAL NOT NULL,
    roll REAL NOT NULL,
    -- Little-endian 16-bit floats.
    worn BLOB NOT NULL,
    embedding BLOB NOT NULL,
    learned BLOB NOT NULL,
    eigen BLOB NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS faces_by_source ON faces (source);

-- Apart from the faces, so that reading the features does not read the pictures.
CREATE TABLE IF NOT EXISTS crops (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS classes (
    name TEXT PRIMARY KEY,
    tpr REAL NOT NULL,
    tnr REAL NOT NULL,
    classifier BLOB NOT NULL -- safetensors
) STRICT;
