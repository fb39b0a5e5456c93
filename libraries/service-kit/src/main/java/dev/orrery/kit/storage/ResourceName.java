package dev.orrery.kit.storage;

import dev.orrery.model.problem.Problem;
import java.util.UUID;

/** A checked name of the form {@code COLLECTION/ID}. */
public record ResourceName(String collection, String id) {
    /** Starts the name of a collection that holds the results of another resource, such as a study. */
    public static final String JOURNAL = "journal-";

    public ResourceName {
        if (!id.matches("[A-Za-z0-9][\\w.-]{0,127}")) {
            throw Problem.badInput(
                    "BAD_NAME",
                    "\"" + id + "\" cannot name one of the " + collection + ". Use 1 to 128 letters, digits, '.',"
                            + " '_' and '-', starting with a letter or digit.");
        }
    }

    /** Reads a name with or without its collection. */
    public static ResourceName parse(String collection, String name) {
        String prefix = collection + "/";
        return new ResourceName(collection, name.startsWith(prefix) ? name.substring(prefix.length()) : name);
    }

    /** As {@link #parse}, but an empty name gives one that nothing has yet. */
    public static ResourceName orFresh(String collection, String name) {
        return parse(collection, name.isEmpty() ? UUID.randomUUID().toString() : name);
    }

    Problem notFound() {
        return new Problem(
                        Problem.Kind.NOT_FOUND,
                        "NOT_FOUND",
                        "Nothing is stored as " + this + ". List the " + collection + " to see what is.")
                .with("name", this);
    }

    Problem taken() {
        return new Problem(
                        Problem.Kind.ALREADY_EXISTS,
                        "ALREADY_EXISTS",
                        "Something else is stored as " + this + ". Choose another name, or ask to replace it.")
                .with("name", this);
    }

    @Override
    public String toString() {
        return collection + "/" + id;
    }
}
