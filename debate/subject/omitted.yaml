# Files that are listed and not read, in the form of .gitignore. A comment that says "generated" is never
# enough by itself, since anyone can add one to ordinary source.

# `attribute`, unset in .gitattributes, has these files read after all.
kinds:
  - reason: is vendored
    attribute: linguist-vendored
    patterns:
      [vendor/, _vendor/, vendored/, third_party/, third-party/, bower_components/, jspm_packages/, Pods/,
       site-packages/, "**/.yarn/releases/", "**/.yarn/plugins/", "**/.yarn/sdks/", "**/.yarn/cache/"]
  - reason: is a lock file
    attribute: linguist-generated
    patterns:
      ["*.lock", "*.lockb", "*.lockfile", package-lock.json, npm-shrinkwrap.json, pnpm-lock.yaml, go.sum,
       go.work.sum, packages.lock.json, Package.resolved, .terraform.lock.hcl, pylock.toml, "pylock.*.toml"]
  - reason: is a bundle
    attribute: linguist-generated
    patterns:
      ["*.min.js", "*.min.mjs", "*.min.css", "*.bundle.js", "*.chunk.js", "*.chunk.css", "*.map", .pnp.cjs,
       .pnp.loader.mjs, "**/dist/**/*.js", "**/dist/**/*.mjs", "**/dist/**/*.cjs", "**/dist/**/*.css"]
  - reason: is generated
    attribute: linguist-generated
    patterns:
      ["*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py", "*.pb.go", "*.pb.gw.go", "*.pb.cc", "*.pb.h", "*.pb.swift",
       "*_pb.js", "*_pb.d.ts", "zz_generated*.go", "*.g.dart", "*.freezed.dart", "*.Designer.cs", "*.g.cs",
       __generated__/]
  - reason: is a test snapshot
    attribute: linguist-generated
    patterns: ["*.snap", "*.ambr"]
  - reason: is a translation
    attribute: linguist-generated
    patterns: ["*.po", "*.pot", "*.mo", "*.xlf", "*.xliff", "*.arb", "*.xcstrings", "**/*.lproj/*.strings",
               "**/locale/**/*.json", "**/locales/**/*.json", "**/locales/**/*.yml", "**/locales/**/*.yaml",
               "**/_locales/**/*.json", "**/i18n/**/*.json", "**/l10n/**/*.json", "**/translations/**/*.json",
               "messages_??.properties", "messages_??_??.properties"]

# Names that people use too. These are generated only if their first lines say so as well.
if_marked: [generated/, gen/, "*.gen.*", "*.generated.*", "*_gen.*", "*_generated.*", "*_string.go", "mock_*.go",
            "*_mock.go", "*.sql.go"]
mark: '(?i)@generated|do not edit|auto-?generated'

# Nobody reviews these line by line, so one that is too large to read does not lower coverage.
assets:
  [png, jpg, jpeg, gif, webp, avif, bmp, ico, icns, tif, tiff, psd, svg, heic, pdf, doc, docx, xls, xlsx, ppt, pptx,
   mp3, mp4, m4a, mov, avi, mkv, webm, wav, ogg, flac, ttf, otf, woff, woff2, eot, zip, gz, tgz, bz2, xz, zst, 7z,
   tar, jar, war, whl, exe, dll, so, dylib, a, o, bin, wasm, db, sqlite, sqlite3, parquet, npy, npz, pkl, pt, h5,
   onnx, gguf, safetensors, csv, tsv, json, jsonl, ndjson, geojson, har, log, dat]

# One of these that holds a NUL byte is source that went unread, not a binary asset.
source:
  [py, pyi, ipynb, js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, svelte, go, rs, java, kt, kts, scala, groovy, gradle, c,
   h, cc, cpp, cxx, hpp, cs, vb, fs, m, mm, swift, rb, php, pl, pm, lua, r, jl, dart, ex, exs, erl, hs, clj, zig, sol,
   sh, bash, zsh, ps1, bat, cmd, sql, html, htm, css, scss, yaml, yml, toml, tf, md, rst]
