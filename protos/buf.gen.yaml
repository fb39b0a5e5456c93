# The TypeScript types of the messages. Only `npm run check` and editors read them.
version: v2
clean: true
inputs:
  - directory: src/main/proto
plugins:
  - local: protoc-gen-es
    out: target/typescript
    opt: [target=dts, json_types=true]
