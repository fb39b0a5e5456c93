package dev.orrery.kit.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store promises. */
abstract class StoreContract {
    static final ResourceName A = new ResourceName("things", "a");
    static final ResourceName B = new ResourceName("things", "b");

    Store store;

    abstract Store newStore() throws IOException;

    @BeforeEach
    void open() throws IOException {
        store = newStore();
    }

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    Store.Entry put(ResourceName name, boolean replace, String text) throws IOException {
        return store.put(name, replace, out -> {
            out.write(text.getBytes(StandardCharsets.UTF_8));
            return ByteString.copyFromUtf8("about " + text);
        });
    }

    String read(ResourceName name) throws IOException {
        try (InputStream in = store.open(store.get(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Test
    void aLinkKeepsItsContentWhenTheFirstNameGoes() throws IOException {
        ResourceName link = new ResourceName("links", "a");
        store.link(link, put(A, false, "first"));
        put(A, true, "second");
        store.delete(A);
        assertThat(read(link)).isEqualTo("first");
    }

    @Test
    void contentReadsBackUnderItsDigest() throws IOException {
        put(A, false, "abc");
        assertThat(read(A)).isEqualTo("abc");
        assertThat(store.get(A))
                .isEqualTo(new Store.Entry(
                        A,
                        ByteString.copyFromUtf8("about abc"),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
                        3));
    }

    @Test
    void aNameIsReplacedOnlyOnRequestThoughARetryIsSafe() throws IOException {
        put(A, false, "one");
        put(A, false, "one");
        assertThatThrownBy(() -> put(A, false, "two")).hasMessageContaining("Something else is stored");
        assertThat(read(A)).isEqualTo("one");
        put(A, true, "two");
        assertThat(read(A)).isEqualTo("two");
    }

    @Test
    void aFailedWriteChangesNothing() throws IOException {
        put(A, false, "one");
        assertThatThrownBy(() -> store.put(A, true, out -> {
                    out.write(new byte[1 << 20]);
                    throw new IOException("disk full");
                }))
                .hasMessage("disk full");
        assertThat(read(A)).isEqualTo("one");
    }

    @Test
    void deletingANameKeepsContentThatAnotherShares() throws IOException {
        put(A, false, "same");
        put(B, false, "same");
        store.delete(A);
        assertThat(read(B)).isEqualTo("same");
        assertThatThrownBy(() -> store.get(A)).hasMessageContaining("Nothing is stored");
        assertThatThrownBy(() -> store.delete(A)).hasMessageContaining("Nothing is stored");
    }

    @Test
    void concurrentWritesAreAllListedInPages() throws IOException {
        put(new ResourceName("toys", "z"), false, "");
        IntStream.range(0, 7).parallel().forEach(i -> {
            try {
                put(new ResourceName("things", "n" + i), false, "v" + i % 2);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        Page<Store.Entry> first = store.list("things", 4, "");
        Page<Store.Entry> second = store.list("things", 4, first.nextToken());
        assertThat(first.items()).extracting(entry -> entry.name().id()).containsExactly("n0", "n1", "n2", "n3");
        assertThat(second.items()).extracting(entry -> entry.name().id()).containsExactly("n4", "n5", "n6");
        assertThat(second.nextToken()).isEmpty();
    }
}
