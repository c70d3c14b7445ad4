// An addon whose job hands its work to a thread of its own, and waits. With AT_LOAD it is a library that does
// so as it is loaded, and the job loads the library that is named in LOAD_IN_JOB.
#include <dlfcn.h>
#include <node_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  napi_async_work work;
  napi_deferred deferred;
  int32_t millis;
} Job;

static void* Burn(void* job) {
  struct timespec used = {0, 0};
  while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < ((Job*)job)->millis) {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  }
  pthread_exit(NULL);
}

#ifdef AT_LOAD
static void* Return(void* nothing) { return nothing; }

__attribute__((constructor)) static void WaitForThread(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, Return, NULL) == 0) pthread_join(thread, NULL);
}
#endif

static void Execute(napi_env env, void* job) {
  pthread_t thread;
  if (getenv("LOAD_IN_JOB") != NULL && dlopen(getenv("LOAD_IN_JOB"), RTLD_LAZY) == NULL) abort();
  if (pthread_create(&thread, NULL, Burn, job) == 0) pthread_join(thread, NULL);
}

static void Complete(napi_env env, napi_status status, void* data) {
  Job* job = data;
  napi_value was_cancelled;
  napi_get_boolean(env, status == napi_cancelled, &was_cancelled);
  napi_resolve_deferred(env, job->deferred, was_cancelled);
  napi_delete_async_work(env, job->work);
  free(job);
}

// burn(millis, cancels) gives a promise of whether the job was cancelled.
static napi_value QueueJob(napi_env env, napi_callback_info info) {
  napi_value arguments[2], name, promise;
  size_t count = 2;
  bool cancels = false;
  Job* job = calloc(1, sizeof(Job));
  napi_get_cb_info(env, info, &count, arguments, NULL, NULL);
  napi_get_value_int32(env, arguments[0], &job->millis);
  napi_get_value_bool(env, arguments[1], &cancels);
  napi_create_string_utf8(env, "burn", NAPI_AUTO_LENGTH, &name);
  napi_create_promise(env, &job->deferred, &promise);
  napi_create_async_work(env, NULL, name, Execute, Complete, job, &job->work);
  napi_queue_async_work(env, job->work);
  if (cancels) napi_cancel_async_work(env, job->work);
  return promise;
}

NAPI_MODULE_INIT() {
  napi_value burn;
  napi_create_function(env, "burn", NAPI_AUTO_LENGTH, QueueJob, NULL, &burn);
  return burn;
}
