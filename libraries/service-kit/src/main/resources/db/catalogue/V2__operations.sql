-- The state is a google.longrunning.Operation in Base64. Its replica renews beat_millis while it runs.
CREATE TABLE operation (
    name        VARCHAR(128) NOT NULL PRIMARY KEY,
    owner       VARCHAR(64)  NOT NULL,
    state       TEXT         NOT NULL,
    done        INTEGER      NOT NULL,
    cancelled   INTEGER      NOT NULL,
    beat_millis BIGINT       NOT NULL
);
