package dev.orrery.gpu.api;

import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.storage.Page;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.proto.gpu.v1.ListOutputsRequest;
import dev.orrery.proto.gpu.v1.ListOutputsResponse;
import dev.orrery.proto.gpu.v1.Output;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The files of finished operations. Each output is stored as one uncompressed zip, with an {@link Output} as its summary. */
record StoredOutputs(ServiceContext context) {
    private static final String COLLECTION = "outputs";

    /** The new output's name, or an empty one if there are no files. */
    String put(DraftFiles drafts) throws IOException {
        if (drafts.all().isEmpty()) {
            return "";
        }
        ResourceName name = ResourceName.orFresh(COLLECTION, "");
        context.store().put(name, false, out -> {
            Output.Builder summary = Output.newBuilder().setName(name.toString());
            BufferedOutputStream buffered = new BufferedOutputStream(out, 1 << 16);
            ZipOutputStream zip = new ZipOutputStream(buffered);
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (DraftFiles.Draft draft : drafts.all()) {
                zip.putNextEntry(new ZipEntry(draft.name()));
                drafts.copy(draft, zip);
                summary.addFiles(draft.name());
            }
            zip.finish();
            buffered.flush();
            return summary.build().toByteString();
        });
        return name.toString();
    }

    void send(String name, OutputFiles files) throws IOException {
        Store store = context.store();
        try (InputStream in =
                        new BufferedInputStream(store.open(store.get(ResourceName.parse(COLLECTION, name))), 1 << 16);
                ZipInputStream zip = new ZipInputStream(in)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                try (OutputStream out = files.create(entry.getName())) {
                    zip.transferTo(out);
                }
            }
        }
    }

    ListOutputsResponse list(ListOutputsRequest request) throws IOException {
        Page<Store.Entry> page = context.store().list(COLLECTION, request.getPageSize(), request.getPageToken());
        ListOutputsResponse.Builder response = ListOutputsResponse.newBuilder().setNextPageToken(page.nextToken());
        for (Store.Entry entry : page.items()) {
            response.addOutputs(Output.parseFrom(entry.summary()));
        }
        return response.build();
    }

    void delete(String name) throws IOException {
        context.store().delete(ResourceName.parse(COLLECTION, name));
    }
}
