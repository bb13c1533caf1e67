#pragma once

#include <jni.h>

#include <optional>

#include "agent/hotspot/asgct.h"
#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/jvm_facts.h"
#include "agent/jfr/symbol_source.h"
#include "agent/native/native_libraries.h"
#include "agent/options/options.h"
#include "agent/os/log.h"
#include "agent/recording/code_survey.h"
#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/vm_walker.h"

namespace spanprof::agent {

// How one recording gets its stacks, and the names behind them. Belongs to the thread that owns
// `env`, and must outlive the sources of events.
class StackCapture final : public SymbolSource {
 public:
  StackCapture(const Options& options, const JvmFacts& jvm, NativeLibraries& libraries,
               ThreadDirectory& threads, JavaThreads& java_threads, JNIEnv* env, const Log& log);
  StackCapture(const StackCapture&) = delete;
  StackCapture& operator=(const StackCapture&) = delete;

  [[nodiscard]] const StackWalker& walker() const { return own_ ? *own_ : asgct_->walker(); }
  // Null where AsyncGetCallTrace does the walking.
  [[nodiscard]] const VmWalker* own_walker() const { return own_ ? &*own_ : nullptr; }
  MethodTable& methods() { return methods_; }

  // Keeps up with the process. Call it whenever the samples so far have been named.
  void Maintain();

  MethodInfo DescribeMethod(const Frame& frame) override;
  ThreadInfo DescribeThread(ThreadKey key) override;
  [[nodiscard]] std::span<const CodeSource> code_sources() const override {
    return survey_.sources();
  }
  void CompleteCodeSources() override { survey_.Update(); }

 private:
  MethodInfo NameFrame(const Frame& frame);
  void FindContinuations(VmWalker& walker);

  const JvmFacts& jvm_;
  NativeLibraries& libraries_;
  ThreadDirectory& threads_;
  JavaThreads& java_threads_;
  JNIEnv* env_;
  MethodTable methods_;
  CodeSurvey survey_;
  std::optional<VmWalker> own_;
  std::optional<Asgct> asgct_;  // if there is no other
  bool has_sought_continuations_ = false;
};

}  // namespace spanprof::agent
