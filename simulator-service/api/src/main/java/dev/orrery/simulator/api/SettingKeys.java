package dev.orrery.simulator.api;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.proto.simulator.v1.ListSettingsResponse;
import dev.orrery.proto.simulator.v1.SettingGroup;
import dev.orrery.proto.simulator.v1.SettingKey;
import java.util.List;

/** The keys that a form offers. Each is {@code [KEY, TITLE, DESCRIPTION]} in a data file, and then its choices or its default. */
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
                SettingKey.Builder listed = group.addKeysBuilder()
                        .setKey(cells.get(0).text())
                        .setTitle(cells.get(1).text())
                        .setDescription(cells.get(2).text());
                if (cells.size() > 3 && cells.get(3).isMapping()) {
                    listed.setDefaultValue(cells.get(3).get("default").text());
                } else if (cells.size() > 3) {
                    listed.addAllChoices(choicesOf(cells.get(3)));
                }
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
