# The types are made from protos/ at every build and never committed, so they cannot drift.
version: v2
clean: true
inputs:
  - proto_file: ../../protos/botmux/v1/router.proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    include_imports: true
    opt:
      - outputServices=grpc-js
      - stringEnums=true
      - importSuffix=.js
      - exportCommonSymbols=false
      - useExactTypes=false
