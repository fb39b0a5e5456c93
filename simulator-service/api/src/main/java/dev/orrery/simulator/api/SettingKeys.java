package dev.orrery.simulator.api;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.proto.simulator.v1.ListSettingsResponse;
import dev.orrery.proto.simulator.v1.SettingGroup;
import java.util.List;

/** The keys that a form offers. Each is {@code [KEY, TITLE, DESCRIPTION, CHOICES]} in a data file. */
final class SettingKeys {
    private static final DataFiles FILES = new DataFiles("kind", "setting-keys");

    private SettingKeys() {}

    static ListSettingsResponse of(String kind) {
        ListSettingsResponse.Builder all = ListSettingsResponse.newBuilder();
        for (Config entry : FILES.config(kind).items()) {
            SettingGroup.Builder group =
                    all.addGroupsBuilder().setTitle(entry.get("title").text());
            for (Config key : entry.get("keys").items()) {
                List<Config> cells = key.items();
                group.addKeysBuilder()
                        .setKey(cells.get(0).text())
                        .setTitle(cells.get(1).text())
                        .setDescription(cells.get(2).text())
                        .addAllChoices(cells.size() > 3 ? choicesOf(cells.get(3)) : List.of());
            }
        }
        return all.build();
    }

    /** A list, or the name of a folder of data files. */
    private static List<String> choicesOf(Config choices) {
        return choices.isList()
                ? choices.items().stream().map(Config::text).toList()
                : new DataFiles("choice", choices.text()).names();
    }
}
