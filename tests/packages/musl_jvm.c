// Stands in for a JVM on musl. It answers
// one attach request, loads the agent that it is given, and checks that the command could call that
// again by its bare name. It has no JVMTI, which the agent then reports.
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static jint GetEnv(JavaVM* vm, void** env, jint version) {
  *env = vm;
  return version == JNI_VERSION_1_6 ? JNI_OK : JNI_EVERSION;
}

int main(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof(address.sun_path), "/tmp/.java_pid%d", getpid());
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  umask(0177);
  alarm(30);
  if (bind(listener, (struct sockaddr*)&address, sizeof(address)) != 0 || listen(listener, 1) != 0)
    return 1;
  FILE* client = fdopen(accept(listener, NULL, NULL), "r");
  unlink(address.sun_path);

  // The protocol's version, "load", the library, "true" and the options.
  char* words[5] = {0};
  for (size_t index = 0, size = 0; index < 5; ++index, size = 0)
    getdelim(&words[index], &size, 0, client);
  void* agent = dlopen(words[2], RTLD_NOW);
  if (agent == NULL || dlopen("libspanprof.so", RTLD_NOW | RTLD_NOLOAD) != agent) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  const struct JNIInvokeInterface_ functions = {.GetEnv = GetEnv};
  JavaVM vm = &functions;
  jint (*attach)(JavaVM*, char*, void*) = dlsym(agent, "Agent_OnAttach");
  dprintf(fileno(client), "0\nreturn code: %d\n", attach(&vm, words[4], NULL));
  puts(words[2]);
  return 0;
}
