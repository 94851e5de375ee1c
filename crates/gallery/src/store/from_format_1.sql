-- Gives the tables of format 1 their new columns. schema.sql then adds the rest.

ALTER TABLE sources ADD COLUMN digest BLOB;
ALTER TABLE faces RENAME COLUMN embedding TO resemblance;
ALTER TABLE faces ADD COLUMN identity BLOB NOT NULL DEFAULT x'';
ALTER TABLE faces ADD COLUMN reliable INTEGER NOT NULL DEFAULT 0;
