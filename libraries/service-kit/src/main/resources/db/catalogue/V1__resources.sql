-- The summary is a protobuf message in Base64, which every database can hold in the same column type.
CREATE TABLE resource (
    collection VARCHAR(64)  NOT NULL,
    id         VARCHAR(128) NOT NULL,
    summary    TEXT         NOT NULL,
    digest     CHAR(64)     NOT NULL,
    size_bytes BIGINT       NOT NULL,
    PRIMARY KEY (collection, id)
);

CREATE INDEX resource_by_digest ON resource (digest);
