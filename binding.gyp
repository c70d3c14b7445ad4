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
              "native/addon.cc",
              "native/anchor.cc",
              "native/await_chain.cc",
              "native/chunk_sink.cc",
              "native/code_finder.cc",
              "native/collector.cc",
              "native/cpu_<(target_arch).cc",
              "native/deopt_reader.cc",
              "native/descriptor_linux.cc",
              "native/frame_locator.cc",
              "native/function_reader.cc",
              "native/heap_reader.cc",
              "native/interposer_elf.cc",
              "native/isolate_probe.cc",
              "native/leaf_namer.cc",
              "native/listener.cc",
              "native/listener_client.cc",
              "native/listener_peer.cc",
              "native/listener_socket.cc",
              "native/maglev_positions.cc",
              "native/os_linux.cc",
              "native/profile_folder.cc",
              "native/recording.cc",
              "native/remote_sampler.cc",
              "native/script_names.cc",
              "native/script_saver.cc",
              "native/script_text.cc",
              "native/signal_timer_linux.cc",
              "native/source_map_capture.cc",
              "native/stack_walker.cc",
              "native/standby.cc",
              "native/standby_request.cc",
              "native/standby_roster.cc",
              "native/stream_builder.cc",
              "native/symbols_elf.cc",
              "native/text.cc",
              "native/thread_sampler.cc",
              "native/timer_slot_linux.cc",
              "native/translation.cc",
              "native/v8_layout.cc",
              "native/v8_tables.cc",
              "native/waits_linux.cc",
              "native/wasm_module.cc",
              "native/wasm_name_section.cc",
              "native/wasm_names.cc"
            ],
            "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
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
