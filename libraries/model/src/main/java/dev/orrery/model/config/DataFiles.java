package dev.orrery.model.config;

import com.google.common.io.Resources;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.apache.commons.io.function.Uncheck;

/** The things of one kind that ship with Orrery, such as chips. Each is {@code FOLDER/NAME.yaml} on the class path. */
public final class DataFiles {
    /** How the name of every such file starts, in messages. */
    static final String PRESET = "preset ";

    private static final String SUFFIX = ".yaml";

    private final String what;
    private final String folder;
    private final List<String> names;
    private final Map<String, Config> parsed = new ConcurrentHashMap<>();

    public DataFiles(String what, String folder) {
        this.what = what;
        this.folder = folder + "/";
        names = list(this.folder);
    }

    public List<String> names() {
        return names;
    }

    /** As written, with its comments. */
    public InputFile file(String name) {
        String known = known(name);
        return Uncheck.get(() -> InputFile.of(
                PRESET + known,
                Resources.toByteArray(Resources.getResource(DataFiles.class, "/" + folder + known + SUFFIX))));
    }

    public Config config(String name) {
        return parsed.computeIfAbsent(known(name), known -> Config.read(file(known)));
    }

    /** A description with what it lacks taken from the file that it extends, if any. */
    public Config inherit(Config config) {
        return config.find("extends")
                .map(base -> config.over(inherit(base.as(this::config))).without("extends"))
                .orElse(config);
    }

    private String known(String name) {
        return Names.choose(what, name, names(), each -> each);
    }

    private static List<String> list(String folder) {
        Set<String> found = new TreeSet<>();
        try {
            for (URL url : Collections.list(DataFiles.class.getClassLoader().getResources(folder))) {
                Stream<String> files = url.openConnection() instanceof JarURLConnection jar
                        ? jar.getJarFile().stream()
                                .map(ZipEntry::getName)
                                .filter(path -> path.startsWith(folder))
                                .map(path -> path.substring(folder.length()))
                        : Stream.of(new File(URI.create(url.toString())).list());
                files.filter(file -> file.endsWith(SUFFIX))
                        .forEach(file -> found.add(file.substring(0, file.length() - SUFFIX.length())));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.copyOf(found);
    }
}
