#ifndef PROFILER_RESOLVE_LEAF_NAMER_H_
#define PROFILER_RESOLVE_LEAF_NAMER_H_

#include "capture/raw_sample.h"
#include "platform/symbols.h"
#include "resolve/code_finder.h"
#include "resolve/native_roles.h"
#include "resolve/wasm_names.h"
#include "stream/stream_builder.h"

namespace profiler {

// Code that is not a JavaScript function's.
struct NonJsCode {
  SampleKind kind = SampleKind::kJavaScript;
  // 0 for code that gets no frame of its own, such as the interpreter.
  Id frame = 0;
  NativeRole role = NativeRole::kNone;
};

// Names what runs below and between JavaScript frames.
class LeafNamer {
 public:
  LeafNamer(const Layout& layout, HeapReader& heap, CodeFinder& code, StreamBuilder& stream,
            bool keep_sources)
      : layout_(layout),
        code_(code),
        stream_(stream),
        keep_sources_(keep_sources),
        wasm_names_(layout, heap) {}

  void ForgetAddresses() { wasm_names_.ForgetAddresses(); }
  void ForgetIds() {
    named_by_pc_.Clear();
    named_by_symbol_.Clear();
  }

  // Names the code at `pc`. `frame` is the frame of that code or of its caller. It tells WebAssembly from
  // other code that is in no file.
  NonJsCode Name(Address pc, const RawFrame& frame);
  // The role of the native function that this address returns to. It adds no frame to the stream.
  NativeRole RoleOfCaller(Address return_address);
  Id RegExpFrame(const RawLeaf& leaf);
  Id GcFrame(Activity activity);
  Id Marker(FunctionKind kind) { return stream_.Frame(stream_.Function({kind})); }

 private:
  NonJsCode NameBuiltin(const Symbol& symbol);
  NonJsCode NameNative(const Symbol& symbol);
  Id NamedFrame(FunctionKind kind, std::string_view name, std::string_view library = {});

  const Layout& layout_;
  CodeFinder& code_;
  StreamBuilder& stream_;
  const bool keep_sources_;
  Symbols symbols_;
  WasmNames wasm_names_;
  WordMap<NonJsCode> named_by_pc_;
  // The keys are the addresses of what `symbols_` gives.
  WordMap<NonJsCode> named_by_symbol_;
  WordMap<NativeRole> roles_by_return_address_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_LEAF_NAMER_H_
