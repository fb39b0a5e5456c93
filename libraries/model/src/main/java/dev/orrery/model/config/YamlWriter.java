package dev.orrery.model.config;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Writes a tree as YAML. */
final class YamlWriter {
    private YamlWriter() {}

    static String write(Node node, FlowStyle flow) {
        DumpSettings settings = DumpSettings.builder()
                .setDefaultFlowStyle(flow)
                .setSchema(new FailsafeSchema())
                .setWidth(flow == FlowStyle.BLOCK ? 120 : Integer.MAX_VALUE)
                .build();
        StandardRepresenter quotingNulls = new StandardRepresenter(settings) {
            @Override
            protected org.snakeyaml.engine.v2.nodes.Node representScalar(Tag tag, String value, ScalarStyle style) {
                boolean readsAsNull = tag.equals(Tag.STR) && YamlReader.meansNull(value);
                return super.representScalar(tag, value, readsAsNull ? ScalarStyle.DOUBLE_QUOTED : style);
            }
        };
        return new Dump(settings, quotingNulls).dumpToString(plain(node));
    }

    private static @Nullable Object plain(Node node) {
        if (node instanceof Node.Mapping mapping) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            mapping.entries().forEach((key, value) -> {
                if (!Node.isNull(value)) {
                    entries.put(key, plain(value));
                }
            });
            return entries;
        }
        if (node instanceof Node.Items list) {
            return list.items().stream().map(YamlWriter::plain).toList();
        }
        return node instanceof Node.Scalar scalar ? scalar.text() : Map.of();
    }
}
