// A CPU timer whose handler only counts. What its signal costs a thread is the kernel's part of a
// sample. These are the natives of DeepStack.
#define _GNU_SOURCE
#include <jni.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void Count(int signal) {
  (void)signal;
  ++signals;
}

JNIEXPORT jboolean JNICALL Java_spanprof_bench_workloads_DeepStack_startEmptyTimer(JNIEnv* env,
                                                                                   jclass type,
                                                                                   jint millis) {
  (void)env;
  (void)type;
  const struct sigaction action = {.sa_handler = Count, .sa_flags = SA_RESTART};
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN + 7};
  event._sigev_un._tid = gettid();
  const struct timespec period = {.tv_nsec = millis * 1000000L};
  const struct itimerspec times = {period, period};
  timer_t timer = NULL;
  return sigaction(event.sigev_signo, &action, NULL) == 0 &&
         timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
         timer_settime(timer, 0, &times, NULL) == 0;
}

JNIEXPORT jint JNICALL Java_spanprof_bench_workloads_DeepStack_countEmptySignals(JNIEnv* env,
                                                                                 jclass type) {
  (void)env;
  (void)type;
  return signals;
}
