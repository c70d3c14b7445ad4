# scripts/prebuilds/build.mjs takes its flags from here too, so keep this JSON apart from whole lines of comment.
{
  "variables": {
    "platforms": "<!(node -p \"require('./src/sampling/native-targets.json').platforms.join()\")"
  },
  "targets": [
    {
      "target_name": "profiler",
      "conditions": [
        [
          "'<(OS)-<(target_arch)' in '<(platforms)'.split(',')",
          {
            # Three generated files, which between them include every source in native/ for this processor.
            "sources": ["<!@(node scripts/lib/write-units.mjs <(target_arch))"],
            "include_dirs": ["native", "<!(node -p \"require('node-addon-api').include_dir\")"],
            "defines": [
              "NAPI_DISABLE_CPP_EXCEPTIONS",
              "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS",
              # Otherwise a build for an older glibc looks for one of glibc's symbols to tell whether there are
              # threads. Loaded on musl, it would conclude that there are none, and no std::mutex would lock.
              "_GLIBCXX_GTHREAD_USE_WEAK=0"
            ],
            # On 64 bits this only renames functions, and musl lacks some of those names, such as fcntl64.
            "defines!": ["_FILE_OFFSET_BITS=64"],
            "cflags": ["-O2", "-fno-omit-frame-pointer", "-fvisibility=hidden", "-fsigned-char"],
            "cflags!": ["-O3"],
            # The signal handler stays installed, so the code must stay loaded, and it may not bind lazily.
            "ldflags": ["-Wl,-z,nodelete", "-Wl,-z,now", "-Wl,--version-script=../native/exports.map"],
            "libraries": ["-ldl"]
          },
          {"type": "none"}
        ]
      ]
    }
  ]
}
