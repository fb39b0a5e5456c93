-- The stamps that this catalogue has lately issued. It belongs to the blob store that bears one of them.
CREATE TABLE stamp (
    token         VARCHAR(64) NOT NULL PRIMARY KEY,
    issued_millis BIGINT      NOT NULL
);

CREATE INDEX stamp_by_age ON stamp (issued_millis);

-- The blobs that this catalogue has let go, and that may still be in the blob store. No others are ever collected.
CREATE TABLE released_blob (digest CHAR(64) NOT NULL PRIMARY KEY);

-- The blobs that were there when this catalogue took over another's blob store. They are never collected.
CREATE TABLE inherited_blob (digest CHAR(64) NOT NULL PRIMARY KEY);
