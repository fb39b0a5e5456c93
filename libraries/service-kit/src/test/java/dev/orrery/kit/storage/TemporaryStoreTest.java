package dev.orrery.kit.storage;

class TemporaryStoreTest extends StoreContract {
    @Override
    Store newStore() {
        return new TemporaryStore();
    }
}
