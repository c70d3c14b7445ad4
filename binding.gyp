{
  "variables": {
    # The engine has never been run with another C library, so a build there must not produce it.
    "has_glibc%": "<!(node -p \"+('glibcVersionRuntime' in process.report.getReport().header)\")"
  },
  "targets": [
    {
      "target_name": "profiler",
      "conditions": [
        [
          "OS=='linux' and has_glibc==1 and target_arch in ('x64', 'arm64')",
          {
            # Three generated files, which between them include every source in native/ for this processor.
            "sources": ["<!@(node scripts/lib/write-units.mjs <(target_arch))"],
            "include_dirs": ["native", "<!(node -p \"require('node-addon-api').include_dir\")"],
            "defines": ["NAPI_DISABLE_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
            "cflags": ["-O2", "-fno-omit-frame-pointer", "-fvisibility=hidden", "-fsigned-char"],
            "cflags!": ["-O3"],
            # The signal handler stays installed, so the code must stay loaded, and it may not bind lazily.
            "ldflags": ["-Wl,-z,nodelete", "-Wl,-z,now"],
            "libraries": ["-ldl"]
          },
          {"type": "none"}
        ]
      ]
    }
  ]
}
