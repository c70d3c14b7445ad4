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
            "sources": [
              "native/base/text.cc",
              "native/capture/await_chain.cc",
              "native/capture/stack_walker.cc",
              "native/engine/addon.cc",
              "native/engine/isolate_probe.cc",
              "native/engine/thread_sampler.cc",
              "native/layout/translation.cc",
              "native/layout/v8_layout.cc",
              "native/layout/v8_tables.cc",
              "native/layout/wasm_layout.cc",
              "native/platform/cpu_<(target_arch).cc",
              "native/platform/linux/descriptor.cc",
              "native/platform/linux/interposer.cc",
              "native/platform/linux/listener_peer.cc",
              "native/platform/linux/listener_socket.cc",
              "native/platform/linux/os.cc",
              "native/platform/linux/registers_<(target_arch).cc",
              "native/platform/linux/signal_timer.cc",
              "native/platform/linux/standard_library.cc",
              "native/platform/linux/symbols.cc",
              "native/platform/linux/timer_slot.cc",
              "native/platform/linux/waits.cc",
              "native/record/collector.cc",
              "native/record/recording.cc",
              "native/record/remote_sampler.cc",
              "native/resolve/anchor.cc",
              "native/resolve/code_finder.cc",
              "native/resolve/deopt_reader.cc",
              "native/resolve/frame_locator.cc",
              "native/resolve/function_reader.cc",
              "native/resolve/heap_reader.cc",
              "native/resolve/leaf_namer.cc",
              "native/resolve/maglev_positions.cc",
              "native/resolve/script_saver.cc",
              "native/resolve/wasm_module.cc",
              "native/resolve/wasm_name_section.cc",
              "native/resolve/wasm_names.cc",
              "native/sources/script_names.cc",
              "native/sources/script_text.cc",
              "native/sources/source_map_capture.cc",
              "native/standby/client.cc",
              "native/standby/listener.cc",
              "native/standby/request.cc",
              "native/standby/roster.cc",
              "native/standby/standby.cc",
              "native/stream/chunk_sink.cc",
              "native/stream/profile_folder.cc",
              "native/stream/stream_builder.cc"
            ],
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
