package dev.orrery.kit.call;

/** The failures that pass by themselves. */
public final class Outage {
    public static final String CATALOGUE = "CATALOGUE_FAILURE";
    public static final String BLOB_STORE = "BLOB_STORE_FAILURE";
    public static final String DISK_FULL = "DISK_FULL";

    private Outage() {}
}
