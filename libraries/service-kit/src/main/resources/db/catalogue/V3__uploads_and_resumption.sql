-- A blob that is on its way to the blob store. It is not collected, though no resource names it yet.
CREATE TABLE upload (
    id             VARCHAR(64) NOT NULL PRIMARY KEY,
    digest         CHAR(64)    NOT NULL,
    started_millis BIGINT      NOT NULL
);

-- The SHA-256 of the request that started an operation; empty if that is not known.
ALTER TABLE operation ADD COLUMN request_digest VARCHAR(64) NOT NULL DEFAULT '';
-- A google.protobuf.Any in Base64, from which any replica can resume the work; empty if none can.
ALTER TABLE operation ADD COLUMN resumption TEXT NOT NULL DEFAULT '';
-- How many replicas in a row have died while they ran it.
ALTER TABLE operation ADD COLUMN crash_count INTEGER NOT NULL DEFAULT 0;

CREATE INDEX unfinished_operation ON operation (beat_millis) WHERE done = 0;
