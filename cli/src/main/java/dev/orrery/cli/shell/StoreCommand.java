package dev.orrery.cli.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A command that always reads or changes stored data. */
@Uses("--data")
public abstract class StoreCommand extends ClientCommand {
    @Override
    protected final boolean usesStoredData() {
        return true;
    }

    /** The items of every page of a list, given a call that takes a page's token. */
    public static <P, T> List<T> allPages(
            Function<String, P> call, Function<P, List<T>> items, Function<P, String> nextToken) {
        List<T> all = new ArrayList<>();
        String token = "";
        do {
            P page = call.apply(token);
            all.addAll(items.apply(page));
            token = nextToken.apply(page);
        } while (!token.isEmpty());
        return all;
    }
}
