-- Format 3. Two programs may start the same gallery at once, hence IF NOT EXISTS.

CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name BLOB NOT NULL, -- an absolute path, or a description of a live run
    stamp TEXT, -- the file's size and time of change; NULL for a live run
    complete INTEGER NOT NULL DEFAULT 0,
    digest BLOB -- BLAKE3 of the file; NULL if it is no plain file, or was not read again since format 1
) STRICT;
CREATE INDEX IF NOT EXISTS sources_by_name ON sources (name);
CREATE INDEX IF NOT EXISTS sources_by_content ON sources (digest, stamp);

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
    resemblance BLOB NOT NULL,
    learned BLOB NOT NULL,
    eigen BLOB NOT NULL,
    identity BLOB NOT NULL DEFAULT x'', -- signed bytes, of which only the direction counts
    reliable INTEGER NOT NULL DEFAULT 0 -- whether the face is clear enough to be called the same as another
) STRICT;
CREATE INDEX IF NOT EXISTS faces_by_moment ON faces (source, time);
DROP INDEX IF EXISTS faces_by_source; -- of formats 1 and 2
-- A search by photo reads this alone, which is a ninth of the table.
CREATE INDEX IF NOT EXISTS identities ON faces (id, reliable, identity);

-- Apart from the faces, so that reading the features does not read the pictures.
CREATE TABLE IF NOT EXISTS crops (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
) STRICT;

-- Where a face was seen: once in a photo, and at a few moments of its track in a video. The rows of a forgotten
-- face stay, so that it is not stored again.
CREATE TABLE IF NOT EXISTS places (
    face INTEGER REFERENCES faces ON DELETE CASCADE, -- NULL once it is forgotten
    source INTEGER REFERENCES sources ON DELETE SET NULL, -- NULL until then
    picture BLOB, -- BLAKE3 of the sums of the whole picture's rows and columns; NULL if it is not known
    width INTEGER,
    height INTEGER,
    time REAL,
    cx REAL NOT NULL,
    cy REAL NOT NULL,
    size REAL NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS places_by_face ON places (face);
CREATE INDEX IF NOT EXISTS places_in_photos ON places (picture) WHERE time ISNULL;
CREATE UNIQUE INDEX IF NOT EXISTS places_by_source ON places (source, picture, cx, cy) WHERE source NOTNULL;

CREATE TABLE IF NOT EXISTS people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT, -- NULL until it is given
    folded_name TEXT UNIQUE, -- in lower case
    hidden INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Who each face is. One without a row has not been grouped yet.
CREATE TABLE IF NOT EXISTS members (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    confirmed INTEGER NOT NULL DEFAULT 0 -- by the user, so only the user moves it
) STRICT;
CREATE INDEX IF NOT EXISTS members_by_person ON members (person);

-- The user has said that the face is not this person.
CREATE TABLE IF NOT EXISTS rejections (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (face, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS rejections_by_person ON rejections (person);

-- What was decided of the faces of a file that another has replaced. It may only have moved, and turn up again.
CREATE TABLE IF NOT EXISTS orphans (
    digest BLOB NOT NULL,
    time REAL,
    cx REAL NOT NULL,
    cy REAL NOT NULL,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    confirmed INTEGER NOT NULL -- or else rejected
) STRICT;
CREATE INDEX IF NOT EXISTS orphans_by_digest ON orphans (digest);
CREATE INDEX IF NOT EXISTS orphans_by_person ON orphans (person);

-- The photos whose XMP regions have been read.
CREATE TABLE IF NOT EXISTS regions_read (
    source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    sidecars TEXT NOT NULL, -- their sizes and times of change, as they were then
    inherited INTEGER NOT NULL -- if it was an earlier version of the photo that was read
) STRICT;

-- The name that a face's region was last known to have, so that only a change of it counts as news.
CREATE TABLE IF NOT EXISTS region_names (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    folded_name TEXT NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS classes (
    name TEXT PRIMARY KEY,
    tpr REAL NOT NULL,
    tnr REAL NOT NULL,
    classifier BLOB NOT NULL -- safetensors
) STRICT;

-- One row: BLAKE3 of the built-in weights that made `worn`, `resemblance`, `identity` and `reliable`.
CREATE TABLE IF NOT EXISTS weights (
    fingerprint TEXT NOT NULL
) STRICT;

-- One row if a model of the user's made `identity` instead.
CREATE TABLE IF NOT EXISTS identity_model (
    path BLOB NOT NULL,
    fingerprint TEXT NOT NULL
) STRICT;
