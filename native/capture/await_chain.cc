#include "capture/await_chain.h"

namespace profiler {

AwaitChain::AwaitChain(const Layout& layout, LiveHeap& heap) : v8_(layout.v8), heap_(heap) {
  // List the roots that could hold the current microtask. That root is among the mutable ones, which come
  // last, and it is undefined between microtasks. A microtask may be running now, so the neighbours of each
  // undefined root are listed too.
  const IsolateLayout& isolate = layout.isolate;
  size_t count = 0;
  Address last_added = 0;
  for (Address slot = isolate.roots.start + kWordSize; slot < isolate.roots.end(); slot += kWordSize) {
    if (Load(slot) != isolate.undefined) continue;
    for (Address near = slot - 4 * kWordSize; near <= slot + 4 * kWordSize; near += kWordSize) {
      if (near <= last_added || !isolate.roots.Contains(near) || count == candidate_roots_.size()) continue;
      candidate_roots_[count++] = last_added = near;
    }
  }
}

bool AwaitChain::IsMicrotask(Address object) {
  const int type = heap_.TypeOf(object);
  return type >= v8_.types.first_microtask && type <= v8_.types.last_microtask;
}

Address AwaitChain::CurrentMicrotask() {
  heap_.set_objects_are_live(false);
  for (size_t i = 0; microtask_root_ == 0 && i < candidate_roots_.size() && candidate_roots_[i] != 0; i++) {
    if (IsMicrotask(Load(candidate_roots_[i]))) microtask_root_ = candidate_roots_[i];
  }
  heap_.set_objects_are_live(true);
  return microtask_root_ == 0 ? 0 : Load(microtask_root_);
}

// Returns the context of `handler` if that is one of V8's builtin closures, or else 0. The ids of builtins
// change with each version, so callers tell these closures apart by what their contexts hold.
Address AwaitChain::BuiltinContext(Address handler) {
  const int type = heap_.TypeOf(handler);
  if (type < v8_.types.first_function || type > v8_.types.last_function) return 0;
  const int script = heap_.TypeOf(heap_.Field(heap_.Field(handler, v8_.function_shared), v8_.shared_script));
  if (script == v8_.types.script || script == v8_.types.debug_info) return 0;
  const Address context = heap_.Field(handler, v8_.function_context);
  const int length = SmiValue(heap_.Field(context, field::kArrayLength));
  // Once such a closure has run, V8 gives it the native context. The check of the length rules that out.
  return length > context_length::kHeader && length <= context_length::kLongestOfBuiltinClosure ? context : 0;
}

Address AwaitChain::GeneratorOf(Address context) {
  const Address generator = heap_.Field(context, field::kContextSlot2);
  const int type = heap_.TypeOf(generator);
  return type == v8_.types.async_function || type == v8_.types.async_generator ? generator : 0;
}

Address AwaitChain::PromiseOf(Address generator) {
  if (heap_.TypeOf(generator) == v8_.types.async_function) {
    return heap_.Field(generator, field::kAsyncFunctionPromise);
  }
  const Address request = heap_.Field(generator, field::kAsyncGeneratorQueue);
  if (heap_.TypeOf(request) != v8_.types.async_generator_request) return 0;
  return heap_.Field(request, field::kAsyncGeneratorRequestPromise);
}

Address AwaitChain::PromiseIn(Address promise_or_capability) {
  const int type = heap_.TypeOf(promise_or_capability);
  if (type == v8_.types.promise_capability) {
    return heap_.Field(promise_or_capability, field::kPromiseCapabilityPromise);
  }
  return type == v8_.types.promise ? promise_or_capability : 0;
}

// Returns the promise that Promise.all, allSettled or any made, or 0. The contexts of their closures hold a
// count and then a promise capability.
Address AwaitChain::CombinedPromise(Address context) {
  if (SmiValue(heap_.Field(context, field::kArrayLength)) < context_length::kHeader + 2) return 0;
  if (!IsSmi(heap_.Field(context, field::kContextSlot2))) return 0;
  return PromiseIn(heap_.Field(context, field::kContextSlot3));
}

void AwaitChain::Begin(size_t max_links) {
  promise_ = 0;
  links_left_ = max_links;
  const Address job = CurrentMicrotask();
  const int type = heap_.TypeOf(job);
  if (type < v8_.types.first_microtask || type > v8_.types.last_reaction_job) return;
  const Address generator =
      GeneratorOf(BuiltinContext(heap_.Field(job, v8_.microtask_fields + microtask_field::kJobHandler)));
  if (generator == 0) {
    promise_ = PromiseIn(heap_.Field(job, v8_.microtask_fields + microtask_field::kPromiseOrCapability));
  } else if (SmiValue(heap_.Field(generator, field::kGeneratorContinuation)) == kGeneratorExecuting) {
    promise_ = PromiseOf(generator);
  }
}

RawFrame AwaitChain::SuspendedFrame(Address generator) {
  generator_ = generator;
  const Address function = heap_.Field(generator, field::kGeneratorFunction);
  return {RawFrame::kAwaiting, heap_.Field(function, v8_.function_shared), 0,
          heap_.Field(generator, field::kGeneratorSuspendedOffset)};
}

bool AwaitChain::BeginAtResumption(RawFrame* frame) {
  promise_ = 0;
  links_left_ = kMaxLinks;
  const Address job = CurrentMicrotask();
  const int type = heap_.TypeOf(job);
  if (type < v8_.types.first_microtask || type > v8_.types.last_reaction_job) return false;
  const Address generator =
      GeneratorOf(BuiltinContext(heap_.Field(job, v8_.microtask_fields + microtask_field::kJobHandler)));
  // A continuation below 0 means that the generator is running or closed.
  if (generator == 0 || SmiValue(heap_.Field(generator, field::kGeneratorContinuation)) < 0) return false;
  *frame = SuspendedFrame(generator);
  promise_ = PromiseOf(generator);
  return true;
}

bool AwaitChain::Next(RawFrame* frame) {
  while (heap_.TypeOf(promise_) == v8_.types.promise) {
    // A settled promise holds its value in this field, and the chain ends. It also ends at a promise with
    // several reactions, which has no single awaiting caller.
    const Address reaction = heap_.Field(promise_, field::kPromiseReactions);
    const auto reaction_field = [&](int offset) {
      return heap_.Field(reaction, v8_.microtask_fields + offset);
    };
    if (heap_.TypeOf(reaction) != v8_.types.promise_reaction ||
        !IsSmi(reaction_field(microtask_field::kReactionNext)))
      break;
    if (links_left_-- == 0) {
      promise_ = 0;
      *frame = {RawFrame::kOmitted};
      return true;
    }

    const Address context = BuiltinContext(reaction_field(microtask_field::kReactionFulfillHandler));
    if (const Address generator = GeneratorOf(context)) {
      *frame = SuspendedFrame(generator);
      promise_ = PromiseOf(generator);
      return true;
    }
    promise_ = CombinedPromise(context);
    if (promise_ == 0)
      promise_ = CombinedPromise(BuiltinContext(reaction_field(microtask_field::kReactionRejectHandler)));
    // The handler may be a `resolve` function, whose context holds the promise that it resolves.
    if (promise_ == 0) promise_ = PromiseIn(heap_.Field(context, field::kContextSlot2));
    if (promise_ == 0) promise_ = PromiseIn(reaction_field(microtask_field::kPromiseOrCapability));
  }
  return false;
}

}  // namespace profiler
