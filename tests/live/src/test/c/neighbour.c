// The natives of spanprof.workloads.Neighbour: a library with its own handlers and threads.
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/time.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_spanprof_workloads_Neighbour_##name

static atomic_int ticks;
static struct sigaction previous;
static __thread __attribute__((tls_model("initial-exec"))) sigjmp_buf* recovery;
static int* volatile nowhere;

static void count_tick(int number) { ++ticks; }

static void on_fault(int number, siginfo_t* info, void* context) {
  if (recovery != NULL && info->si_addr == NULL) siglongjmp(*recovery, 1);
  // With libjsig there is none, and the JVM has had its turn.
  if (previous.sa_sigaction != NULL) previous.sa_sigaction(number, info, context);
}

NATIVE(void, handle)(JNIEnv* env, jclass type, jint number) {
  const struct sigaction action = {.sa_handler = count_tick, .sa_flags = SA_RESTART};
  sigaction(number, &action, NULL);
}

NATIVE(void, startProfTimer)(JNIEnv* env, jclass type) {
  const struct timeval period = {.tv_usec = 10000};
  setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

NATIVE(jint, takeTicks)(JNIEnv* env, jclass type) { return atomic_exchange(&ticks, 0); }

NATIVE(void, handleFaults)(JNIEnv* env, jclass type) {
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGSEGV, &action, &previous);
}

NATIVE(void, crash)(JNIEnv* env, jclass type) { *nowhere = 1; }

NATIVE(jboolean, survivesFault)(JNIEnv* env, jclass type) {
  sigjmp_buf point;
  const int faulted = sigsetjmp(point, 1);
  recovery = faulted ? NULL : &point;
  atomic_signal_fence(memory_order_seq_cst);
  if (!faulted) *nowhere = 1;
  return faulted;
}

struct calls {
  JavaVM* vm;
  int left;
};

// As JNA does for each callback from a library's thread.
static void* attach_for_each(void* argument) {
  struct calls* calls = argument;
  for (; calls->left > 0; --calls->left) {
    void* env = NULL;
    if ((*calls->vm)->AttachCurrentThread(calls->vm, &env, NULL) != JNI_OK) break;
    (*calls->vm)->DetachCurrentThread(calls->vm);
  }
  return NULL;
}

NATIVE(jboolean, attachAgainAndAgain)(JNIEnv* env, jclass type, jint times) {
  struct calls calls = {.left = times};
  (*env)->GetJavaVM(env, &calls.vm);
  pthread_t thread;
  if (pthread_create(&thread, NULL, attach_for_each, &calls) == 0) pthread_join(thread, NULL);
  return calls.left == 0;
}
